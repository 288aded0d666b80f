//go:build unix

// Package postgres starts a throwaway PostgreSQL server on loopback, for the sample service.
package postgres

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ErrNotInstalled says that there is no server to start.
var ErrNotInstalled = errors.New("PostgreSQL is not installed (on Debian: apt-get install postgresql)")

// nobody is the user that runs the server for root, which PostgreSQL refuses to be.
const nobody = 65534

// Server is a running server with an empty database named ledger.
type Server struct {
	// Env holds the variables that lead clients to the server, and the shell to its client programs.
	Env      []string
	bin, dir string
}

// Start makes a database cluster in the temporary directory, and waits until it accepts connections.
func Start() (*Server, error) {
	bin, err := findPrograms()
	if err != nil {
		return nil, err
	}
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "postgres")
	if err != nil {
		return nil, err
	}
	password := rand.Text()
	s := &Server{bin: bin, dir: dir, Env: []string{
		"PGHOST=127.0.0.1", "PGPORT=" + port, "PGUSER=ledger", "PGPASSWORD=" + password,
		"PATH=" + os.Getenv("PATH") + string(os.PathListSeparator) + bin,
	}}
	if err := s.start(port, password); err != nil {
		_ = s.Stop() // It may never have run.
		return nil, err
	}
	return s, nil
}

func (s *Server) start(port, password string) error {
	passwordFile := filepath.Join(s.dir, "password")
	err := os.WriteFile(passwordFile, []byte(password), 0o600)
	if os.Geteuid() == 0 {
		err = errors.Join(err, os.Chown(s.dir, nobody, nobody), os.Chown(passwordFile, nobody, nobody))
	}
	if err != nil {
		return err
	}
	for _, step := range [][]string{
		{"initdb", "-D", "data", "-U", "ledger", "--auth=password", "--pwfile=password", "--no-sync", "--no-locale"},
		{"pg_ctl", "start", "-D", "data", "-l", "log", "-o", "-h 127.0.0.1 -p " + port + " -k '' -F"},
		{"createdb", "ledger"},
	} {
		if _, err := s.run(step[0], step[1:]...); err != nil {
			return err
		}
	}
	return nil
}

// Query returns the rows of a statement, one to a line.
func (s *Server) Query(statement string) (string, error) {
	return s.run("psql", "--no-psqlrc", "--no-align", "--tuples-only", "--command", statement)
}

// Stop ends the server and removes its files.
func (s *Server) Stop() error {
	_, err := s.run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
	return errors.Join(err, os.RemoveAll(s.dir))
}

func (s *Server) run(program string, args ...string) (string, error) {
	cmd := exec.Command(filepath.Join(s.bin, program), args...)
	cmd.Dir, cmd.Env = s.dir, s.Env
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// findPrograms returns the directory of the server's programs, which Debian keeps off PATH.
func findPrograms() (string, error) {
	if initdb, err := exec.LookPath("initdb"); err == nil {
		initdb, err = filepath.EvalSymlinks(initdb)
		return filepath.Dir(initdb), err
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", ErrNotInstalled
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), nil
}
