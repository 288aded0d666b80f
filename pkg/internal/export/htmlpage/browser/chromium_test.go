// Package browser tests index.html in headless Chromium. It is separate so that htmlpage's own tests stay fast.
package browser

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
)

// chromium drives one tab over the DevTools protocol, through a pair of pipes.
type chromium struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	loaded   bool
	// contextID is the frame in which scripts are evaluated; 0 is the top-level document.
	contextID int
	// requests holds the URLs that the page requested.
	requests []string
}

type params map[string]any

func findChromium(t *testing.T) string {
	t.Helper()
	if runtime.GOOS == "windows" || testing.Short() {
		t.Skip("the browser is not driven on Windows or with -short")
	}
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no chromium on PATH")
	return ""
}

func startChromium(t *testing.T) *chromium {
	t.Helper()
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + t.TempDir(), "--window-size=1280,900", "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		// A sandboxed frame then shares the tab's process, so this session can evaluate scripts in it.
		"--disable-features=IsolateSandboxedIframes", "--disable-site-isolation-trials",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, findChromium(t), args...)
	childCommands, commands, err := os.Pipe()
	expect.NoError(t, err)
	replies, childReplies, err := os.Pipe()
	expect.NoError(t, err)
	var log strings.Builder
	cmd.ExtraFiles, cmd.Stderr, cmd.WaitDelay = []*os.File{childCommands, childReplies}, &log, 5*time.Second
	expect.NoError(t, cmd.Start())
	expect.NoError(t, childCommands.Close())
	expect.NoError(t, childReplies.Close())
	t.Cleanup(func() {
		// Chromium exits when its pipe closes.
		expect.NoError(t, commands.Close())
		if err := cmd.Wait(); err != nil {
			t.Logf("chromium: %v\n%s", err, &log)
		}
		expect.NoError(t, replies.Close())
	})

	c := &chromium{t: t, commands: commands, replies: bufio.NewReader(replies)}
	target := c.callMethod("Target.createTarget", params{"url": "about:blank"}).TargetID
	c.session = c.callMethod("Target.attachToTarget", params{"targetId": target, "flatten": true}).SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		c.callMethod(domain+".enable", nil)
	}
	c.callMethod("Performance.enable", params{"timeDomain": "threadTicks"})
	c.callMethod("Emulation.setFocusEmulationEnabled", params{"enabled": true})
	return c
}

// reply holds the fields that these tests read from any command's result.
type reply struct {
	TargetID, SessionID string
	Data                []byte
	Result              struct{ Value string }
	Metrics             []struct {
		Name  string
		Value float64
	}
	ExceptionDetails   json.RawMessage
	ExecutionContextID int
	FrameTree          struct {
		ChildFrames []struct{ Frame struct{ ID string } }
	}
}

func (c *chromium) callMethod(method string, arguments params) reply {
	c.t.Helper()
	c.lastID++
	command := params{"id": c.lastID, "method": method, "params": arguments}
	if c.session != "" {
		command["sessionId"] = c.session
	}
	data, err := json.Marshal(command)
	expect.NoError(c.t, err)
	_, err = c.commands.Write(append(data, 0))
	expect.NoError(c.t, err)
	for {
		if id, result := c.receiveMessage(); id == c.lastID {
			return result
		}
	}
}

// receiveMessage reads one message. A script error, a dialog or anything that the page's policy blocked fails the test.
func (c *chromium) receiveMessage() (int, reply) {
	c.t.Helper()
	data, err := c.replies.ReadBytes(0)
	expect.NoError(c.t, err)
	var message struct {
		ID     int
		Method string
		Params struct{ Request struct{ URL string } }
		Result reply
		Error  json.RawMessage
	}
	expect.NoError(c.t, json.Unmarshal(data[:len(data)-1], &message))
	switch message.Method {
	case "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening":
		c.t.Fatalf("%s", data)
	case "Network.requestWillBeSent":
		c.requests = append(c.requests, message.Params.Request.URL)
	case "Page.loadEventFired":
		c.loaded = true
	}
	if message.Error != nil || message.Result.ExceptionDetails != nil {
		c.t.Fatalf("%s", data)
	}
	return message.ID, message.Result
}
