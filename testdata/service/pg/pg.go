// Package pg is just enough of a PostgreSQL client for this service to need no other module.
package pg

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
)

// Conn is a session with the server on loopback that PGPORT, PGUSER and PGPASSWORD describe.
type Conn struct {
	net.Conn
	in *bufio.Reader
}

// Connect opens a session with a database.
func Connect(database string) (*Conn, error) {
	socket, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", os.Getenv("PGPORT")))
	if err != nil {
		return nil, err
	}
	c := &Conn{socket, bufio.NewReader(socket)}
	const version = "\x00\x03\x00\x00"
	_, err = c.exchange(message("", version+"user\x00"+os.Getenv("PGUSER")+"\x00database\x00"+database+"\x00\x00"))
	return c, err
}

// Query runs one statement, and returns the first column of its rows.
func (c *Conn) Query(statement string, arguments ...any) ([]string, error) {
	bind := binary.BigEndian.AppendUint16([]byte("\x00\x00\x00\x00"), uint16(len(arguments)))
	for _, argument := range arguments {
		text := fmt.Sprint(argument)
		bind = append(binary.BigEndian.AppendUint32(bind, uint32(len(text))), text...)
	}
	return c.exchange(message("P", "\x00"+statement+"\x00\x00\x00") + message("B", string(bind)+"\x00\x00") +
		message("E", "\x00\x00\x00\x00\x00") + message("S", ""))
}

func message(kind, body string) string {
	return kind + string(binary.BigEndian.AppendUint32(nil, uint32(len(body)+4))) + body
}

// exchange sends a request, and reads until the server is ready for another.
func (c *Conn) exchange(request string) (column []string, failure error) {
	if _, err := io.WriteString(c, request); err != nil {
		return nil, err
	}
	for {
		var header [5]byte
		if _, err := io.ReadFull(c.in, header[:]); err != nil {
			return nil, errors.Join(failure, err)
		}
		body := make([]byte, binary.BigEndian.Uint32(header[1:])-4)
		if _, err := io.ReadFull(c.in, body); err != nil {
			return nil, err
		}
		switch header[0] {
		case 'R':
			const wantsPassword = 3
			if binary.BigEndian.Uint32(body) == wantsPassword {
				return c.exchange(message("p", os.Getenv("PGPASSWORD")+"\x00"))
			}
		case 'D':
			size := max(int32(binary.BigEndian.Uint32(body[2:])), 0)
			column = append(column, string(body[6:6+size]))
		case 'E':
			_, text, _ := bytes.Cut(body, []byte("\x00M"))
			text, _, _ = bytes.Cut(text, []byte{0})
			failure = fmt.Errorf("postgres: %s", text)
		case 'Z':
			return column, failure
		}
	}
}
