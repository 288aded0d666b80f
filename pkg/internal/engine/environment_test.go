package engine_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/engine"
	"github.com/thresh-go/thresh/pkg/internal/load/loadtest"
	"github.com/thresh-go/thresh/pkg/report"
)

func skipUnlessLinux(t *testing.T) {
	t.Helper()
	loadtest.SkipIfShort(t)
	if runtime.GOOS != "linux" {
		t.Skip("needs the sandbox and the commands of Linux")
	}
}

// startService starts a server on the loopback interface. It returns the source of a test file for
// package m, whose function call sends a command to that server and returns the reply.
func startService(t *testing.T, handle func(command string) string) (clientSource string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "\x00"+handle(r.URL.Path[1:]))
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf(`package m

import ("io"; "net"; "strings")

func call(command string) string {
	connection, err := net.Dial("tcp", %q)
	if err != nil {
		panic(err)
	}
	defer connection.Close()
	io.WriteString(connection, "GET /" + command + " HTTP/1.0\r\n\r\n")
	response, _ := io.ReadAll(connection)
	_, reply, _ := strings.Cut(string(response), "\x00")
	return reply
}
`, server.Listener.Addr())
}

// leaseModule asserts only that the lease is free, so no mutant fails a run of its own.
const leaseModule = `
-- m.go --
package m

func Release(unlock func()) { unlock() }

func Unchecked(n int) int { return n*5 + 6 }
-- m_test.go --
package m

import "testing"

func TestLease(t *testing.T) {
	if call("acquire") != "granted" {
		t.Fatal("the lease is held")
	}
	Unchecked(2)
	Release(func() { call("release") })
}
`

// newLeaseModule returns a module whose service holds the lease while leaseFile exists.
func newLeaseModule(t *testing.T) (m *module, leaseFile string) {
	t.Helper()
	m, leaseFile = newModule(t, leaseModule), filepath.Join(t.TempDir(), "lease")
	m.write("client_test.go", startService(t, func(command string) string {
		if command == "release" {
			return fmt.Sprint(os.Remove(leaseFile))
		}
		if os.Mkdir(leaseFile, 0o700) != nil {
			return "refused"
		}
		return "granted"
	}))
	return m, leaseFile
}

func TestMutantThatBreaksAServiceIsNamedAndKillsNoOther(t *testing.T) {
	skipUnlessLinux(t)
	t.Parallel()
	m, leaseFile := newLeaseModule(t)
	m.write("mutation.toml", "max_workers = 1\n")
	_, err := m.open().Evaluate(t.Context(), engine.Request{})
	expect.ErrorContains(t, err, "use an outside service", "(m.go:3, the statement is removed)", "worker_setup", "the lease is held")

	m.write("mutation.toml", fmt.Sprintf("max_workers = 1\nworker_setup = ['rm', '-rf', '%s']\n", leaseFile))
	m.evaluateInBothModes(func(t *testing.T, r *report.Report) { t.Helper(); expectAll(t, r, "", report.Survived) })
}

func TestRunsThatCollideOnAServiceKillNothing(t *testing.T) {
	skipUnlessLinux(t)
	t.Parallel()
	var clientCount atomic.Int32
	m := newModule(t, twoFunctions+"-- mutation.toml --\nmax_workers = 4\n")
	m.write("client_test.go", startService(t, func(string) string {
		defer clientCount.Add(-1)
		clientCount.Add(1)
		time.Sleep(30 * time.Millisecond)
		return fmt.Sprint(clientCount.Load())
	}))
	m.edit("m_test.go", "Loose(2)", `if Loose(2); call("count") != "1" { t.Fatal("another client has the key") }`)
	m.evaluateInBothModes(func(t *testing.T, r *report.Report) {
		t.Helper()
		expectAll(t, r, "Checked", report.Killed)
		expectAll(t, r, "Loose", report.Survived)
		expect.Elements(t, r.Run.FlakyTests)
	})
}

func TestPackagesNeverOverlapUnderP1(t *testing.T) {
	skipUnlessLinux(t)
	t.Parallel()
	var mu sync.Mutex
	var overlapCount atomic.Int32
	client := startService(t, func(string) string {
		if !mu.TryLock() {
			overlapCount.Add(1)
			return ""
		}
		defer mu.Unlock()
		time.Sleep(100 * time.Millisecond)
		return ""
	})
	m := newModule(t, "-- mutation.toml --\nmax_workers = 4\ntest_args = ['-p=1']\n")
	for _, dir := range []string{"first", "second"} {
		m.write(dir+"/m.go", "package m\n\nfunc Double(n int) int { return n + n }\n")
		m.write(dir+"/m_test.go", "package m\n\nimport \"testing\"\n\nfunc TestDouble(*testing.T) { Double(len(call(``)) + 1) }\n")
		m.write(dir+"/client_test.go", client)
	}
	expectAll(t, m.evaluate(engine.Request{}), "", report.Survived)
	expect.Equal(t, overlapCount.Load(), 0)
}

func TestWriteThatOnlyTheSandboxDeniesIsSuspicious(t *testing.T) {
	skipUnlessLinux(t)
	t.Parallel()
	outsideDir := t.TempDir()
	m := newModule(t, fmt.Sprintf(`
-- m.go --
package m

func IsDryRun() bool { return true }
-- m_test.go --
package m

import ("os"; "testing")

func TestSave(t *testing.T) {
	if !IsDryRun() {
		if err := os.WriteFile(%q, nil, 0o600); err != nil {
			t.Fatal("cannot save")
		}
	}
}
`, filepath.Join(outsideDir, "saved")))
	m.evaluateInBothModes(func(t *testing.T, r *report.Report) {
		t.Helper()
		if _, err := os.Stat(filepath.Join(outsideDir, "saved")); err == nil {
			t.Skip("this kernel does not confine the tests")
		}
		expectAll(t, r, "", report.RuntimeError)
		for _, mutant := range r.All() {
			expect.Contains(t, mutant.StatusReason, "the sandbox denied a write to "+outsideDir)
		}
	})
}

func TestMutantWhoseChildKeepsTheOutputOpenIsDetected(t *testing.T) {
	skipUnlessLinux(t)
	t.Parallel()
	// With this -timeout, go test waits 5 s for the output to close.
	m := newModule(t, `
-- mutation.toml --
test_args = ["-timeout=20s"]
-- m.go --
package m

func Shutdown(kill func() error) { kill() }
-- m_test.go --
package m

import ("os"; "os/exec"; "testing")

func TestShutdown(t *testing.T) {
	child := exec.Command("sleep", "15")
	child.Stderr = os.Stderr
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	Shutdown(child.Process.Kill)
}
`)
	m.evaluateInBothModes(func(t *testing.T, r *report.Report) {
		t.Helper()
		counts := countStatuses(r, "")
		expect.Equal(t, counts[report.Killed]+counts[report.Timeout], 1)
	})
}

func TestWorkspaceModuleWithInternalInItsPathGetsSwitches(t *testing.T) {
	loadtest.SkipIfShort(t)
	t.Parallel()
	archive := strings.NewReplacer("-- m.go", "-- lib/m.go", "-- m_test.go", "-- lib/m_test.go").Replace(twoFunctions)
	m := newModule(t, archive+"-- go.work --\ngo 1.24\n\nuse (\n\t.\n\t./lib\n)\n-- lib/go.mod --\nmodule example.org/internal/lib\n\ngo 1.24\n-- root.go --\npackage m\n")
	r := m.evaluate(engine.Request{})
	expectAll(t, r, "Checked", report.Killed)
	expectAll(t, r, "Loose", report.Survived)
	expect.Elements(t, m.warnings)
	for _, mutant := range r.All() {
		if mutant.Subject == "Loose" { // Only a switch shows which tests cover a mutant.
			expect.Elements(t, mutant.CoveredBy, "lib:TestLoose")
		}
	}
}
