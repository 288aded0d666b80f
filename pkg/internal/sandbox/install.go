package sandbox

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/thresh-go/thresh/pkg/internal/sandbox/mirror"
)

// installation is a worker's copy of a binary, with how both files looked when it was made.
type installation struct {
	binary         string
	original, copy fs.FileInfo
}

// Install returns this worker's copy of a binary that was built in the build copy. Paths compiled into it
// lead to the worker's copy instead. The work is done once, unless the binary is built again.
func (w *Worker) Install(binary string) (path string, err error) {
	path = w.installPath(binary)
	return path, w.use(func() error {
		if known, ok := w.installed[path]; ok && !hasChanged(binary, known.original) {
			return nil
		}
		return w.install(binary, path)
	})
}

// Uninstall frees the disk space that Install took.
func (w *Worker) Uninstall(binary string) {
	path := w.installPath(binary)
	_ = w.use(func() error { // What stays goes with the scratch directory.
		delete(w.installed, path)
		return mirror.RemoveAll(filepath.Dir(path))
	})
}

func (w *Worker) installPath(binary string) string {
	sum := sha256.Sum256([]byte(binary))
	return filepath.Join(w.sandbox.getWorkerDir(w.number), fmt.Sprintf("bin-%x", sum[:8]), filepath.Base(binary))
}

// repairInstalled undoes damage to an installed binary. Even Landlock lets a test change a file's mode.
func (w *Worker) repairInstalled(path string) error {
	if known, ok := w.installed[path]; ok && hasChanged(path, known.copy) {
		return w.install(known.binary, path)
	}
	return nil
}

// hasChanged is false for a file that is as it was.
func hasChanged(path string, was fs.FileInfo) bool {
	now, err := os.Stat(path)
	return err != nil || now.Size() != was.Size() || now.Mode() != was.Mode() || !now.ModTime().Equal(was.ModTime())
}

func (w *Worker) install(binary, path string) error {
	source, err := os.Open(binary)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := errors.Join(mirror.RemoveAll(filepath.Dir(path)), os.Mkdir(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	target, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	// The compiler writes paths with slashes on every system.
	from, to := filepath.ToSlash(w.sandbox.getBoxDir(0)), filepath.ToSlash(w.sandbox.getBoxDir(w.number))
	if err := errors.Join(copyReplacing(target, source, []byte(from), []byte(to)), target.Close()); err != nil {
		return err
	}
	if runtime.GOOS == "darwin" {
		// The edit breaks the linker's signature, and macOS kills a program whose signature is broken.
		if output, err := exec.Command("/usr/bin/codesign", "--force", "--sign", "-", path).CombinedOutput(); err != nil {
			return fmt.Errorf("signing %s: %w: %s", path, err, output)
		}
	}
	original, originalErr := source.Stat()
	copied, copiedErr := os.Stat(path)
	if err := errors.Join(originalErr, copiedErr); err != nil {
		return err
	}
	w.installed[path] = installation{binary, original, copied}
	return nil
}

// installChunk bounds the memory that many workers take to install a large binary at once.
const installChunk = 256 << 10

// copyReplacing copies source with every from replaced by to, which is as long.
func copyReplacing(target io.Writer, source io.Reader, from, to []byte) error {
	buffer := make([]byte, installChunk)
	for held := 0; ; {
		size, readErr := io.ReadFull(source, buffer[held:])
		text := buffer[:held+size]
		for rest := text; ; {
			at := bytes.Index(rest, from)
			if at < 0 {
				break
			}
			rest = rest[at+copy(rest[at:], to):]
		}
		if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
			_, err := target.Write(text)
			return err
		}
		if readErr != nil {
			return readErr
		}
		// The end may be the start of a match, so it waits for the next chunk.
		settled := len(text) - len(from)
		if _, err := target.Write(text[:settled]); err != nil {
			return err
		}
		held = copy(buffer, text[settled:])
	}
}
