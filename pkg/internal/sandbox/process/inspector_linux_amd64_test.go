package process

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

const (
	programVariable = "THRESH_TEST_PROGRAM"
	// programDuration is how long a program that finishes resembles a hang.
	programDuration = 300 * time.Millisecond
)

var (
	// programMaxProcs stands in for runtime.gomaxprocs.
	programMaxProcs int32
	isProgramDone   atomic.Bool
	programCounter  int
)

func spinUntilDone() {
	for !isProgramDone.Load() { //nolint:revive // The empty loop is the subject.
	}
}

func blockForever() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1) // This disables the runtime's own deadlock detection.
	select {}
}

// incrementCounter leaves no trace of the count in the registers.
//
//go:noinline
func incrementCounter() bool {
	programCounter++
	return programCounter < 1<<28
}

var hangingPrograms = map[string]func(){
	"blocked":                     blockForever,
	"blocked with a late timer":   func() { time.Sleep(time.Hour) },
	"blocked after a timer":       func() { time.Sleep(programDuration); blockForever() },
	"blocked on its own pipe":     func() { r, w, _ := os.Pipe(); _, _ = r.Read(make([]byte, 1)); _ = w.Close() },
	"cycle":                       spinUntilDone,
	"cycle on another goroutine":  func() { go spinUntilDone(); blockForever() },
	"cycle that outlasts a timer": func() { time.AfterFunc(programDuration, func() {}); spinUntilDone() },
	"cycle through several states": func() {
		for text, index := "a,b,c", 0; ; index = (index + 1) % len(text) {
			programCounter = strings.Index(text[index:], ",")
		}
	},
}

var finishingPrograms = map[string]func(){
	"sleep":               func() { time.Sleep(programDuration) },
	"sleep in the kernel": func() { _ = syscall.Nanosleep(&syscall.Timespec{Nsec: int64(programDuration)}, nil) },
	"exit during a cycle": func() { go spinUntilDone(); time.Sleep(programDuration) },
	"exit by another goroutine during a cycle": func() { time.AfterFunc(programDuration, func() { os.Exit(0) }); spinUntilDone() },
	"spin until a timer":                       func() { time.AfterFunc(programDuration, func() { isProgramDone.Store(true) }); spinUntilDone() },
	"spin until a timer with one P": func() {
		runtime.GOMAXPROCS(1)
		programMaxProcs = 1
		time.AfterFunc(programDuration, func() { isProgramDone.Store(true) })
		spinUntilDone()
	},
	"spin until another goroutine has counted": func() {
		go func() { countInMemory(); isProgramDone.Store(true) }()
		spinUntilDone()
	},
	"spin on a coarse clock": func() {
		for deadline := time.Now().Unix() + 1; time.Now().Unix() < deadline; { //nolint:revive // The empty loop is the subject.
		}
	},
	"count in memory": countInMemory,
	"count in a float register": func() {
		for sum := 0.0; sum < 2e8; sum++ { //nolint:revive // The empty loop is the subject.
		}
	},
	"wait for a child's output": func() {
		r, w, _ := os.Pipe()
		command := exec.Command("sleep", fmt.Sprint(programDuration.Seconds()))
		command.Stdout = w
		_, _ = command.Start(), w.Close()
		_, _ = r.Read(make([]byte, 1))
	},
	"wait for a peer": func() {
		connection, err := net.Dial("unix", "peer")
		if err != nil {
			panic(err)
		}
		_, _ = connection.Read(make([]byte, 1))
	},
}

func countInMemory() {
	for incrementCounter() {
	}
}

// The test binary runs one of the programs, after it has printed the address of programMaxProcs.
func init() {
	if name := os.Getenv(programVariable); name != "" {
		programMaxProcs = int32(runtime.GOMAXPROCS(0))
		fmt.Println(uintptr(unsafe.Pointer(&programMaxProcs)))
		if program, isHanging := hangingPrograms[name]; isHanging {
			program()
		} else {
			finishingPrograms[name]()
		}
		os.Exit(0)
	}
}

func isRaceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

const inspectedWallLimit = 30 * time.Second

func runInspected(t *testing.T, name string) Result {
	t.Helper()
	dir := t.TempDir()
	if name == "wait for a peer" {
		dir = startPeer(t)
	}
	supervisor, err := NewSupervisor(dir)
	must(t, err)
	defer supervisor.Close()
	runner, err := supervisor.NewRunner(1, nil)
	must(t, err)
	defer runner.Close()
	executable, err := os.Executable()
	must(t, err)
	var output strings.Builder
	result, err := runner.Run(t.Context(), Command{
		Path: executable, Dir: dir, Env: append(os.Environ(), programVariable+"="+name, "GOMAXPROCS=2", "GOCOVERDIR="+dir), Output: &output,
		Limit: func() (int, time.Duration) { return 0, inspectedWallLimit },
		Inspection: &Inspection{
			IsOverBaseline: func() bool { return true },
			GetMaxProcsAddress: func() uint64 {
				address, _ := strconv.ParseUint(strings.TrimSpace(output.String()), 10, 64)
				return address
			},
		},
	})
	must(t, err)
	t.Logf("wall time %v, CPU time %v", result.Wall, result.CPU)
	return result
}

// startPeer returns a directory with a socket that closes its first connection after programDuration.
func startPeer(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	t.Chdir(dir) // An absolute path may be too long for a socket.
	listener, err := net.Listen("unix", "peer")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if connection, err := listener.Accept(); err == nil {
			time.Sleep(programDuration)
			_ = connection.Close()
		}
	}()
	return dir
}

func TestInspectionStopsAProgramThatCannotFinish(t *testing.T) {
	for name := range hangingPrograms {
		t.Run(name, func(t *testing.T) {
			if strings.HasPrefix(name, "cycle") && isRaceEnabled() {
				t.Skip("the race detector's own state never repeats")
			}
			if result := runInspected(t, name); !result.Hung || result.Wall >= inspectedWallLimit {
				t.Errorf("Hung = %t after %v, expected a hang before the limit of %v\n%s", result.Hung, result.Wall, inspectedWallLimit, result.Output)
			}
		})
	}
}

func TestInspectionLetsAProgramThatResemblesAHangFinish(t *testing.T) {
	for name := range finishingPrograms {
		t.Run(name, func(t *testing.T) {
			if strings.Contains(name, "count") && isRaceEnabled() {
				t.Skip("the race detector makes the count too slow")
			}
			if result := runInspected(t, name); result.Hung || result.ExitCode != 0 {
				t.Errorf("Hung = %t and ExitCode = %d, expected false and 0\n%s", result.Hung, result.ExitCode, result.Output)
			}
		})
	}
}
