package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadGivesUTF8WhateverTheByteOrderMark(t *testing.T) {
	for name, content := range map[string]string{
		"plain":    "é\n",
		"UTF-8":    "\xef\xbb\xbfé\n",
		"UTF-16LE": "\xff\xfe\xe9\x00\n\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n",
	} {
		if text, err := Read(saved(t, content), MiB); err != nil || string(text) != "é\n" {
			t.Errorf("%s: actual %q, %v", name, text, err)
		}
	}
}

func TestReadRefusesOneByteOverTheLimit(t *testing.T) {
	if text, err := Read(saved(t, strings.Repeat("x", 1<<20)), MiB); err != nil || len(text) != 1<<20 {
		t.Errorf("at the limit: actual %d bytes, %v", len(text), err)
	}
	if _, err := Read(saved(t, strings.Repeat("x", 1<<20+1)), MiB); err == nil || !strings.Contains(err.Error(), "limit of 1 MiB") {
		t.Errorf("over the limit: actual %v", err)
	}
}

func TestReadRefusesAnEndlessStream(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs /dev/zero")
	}
	if _, err := Read("/dev/zero", MiB); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("actual %v", err)
	}
}

func TestReadReportsWhatIsNotAFile(t *testing.T) {
	if _, err := Read(filepath.Join(t.TempDir(), "absent"), MiB); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("absent: actual %v", err)
	}
	if _, err := Read(t.TempDir(), MiB); err == nil {
		t.Error("a directory was read")
	}
}

func TestWriteReplacesTheFileAndLeavesNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "directory", "file")
	for _, content := range []string{"a long first text", "second"} {
		if err := Write(path, []byte(content)); err != nil {
			t.Fatal(err)
		}
		if actual, _ := os.ReadFile(path); string(actual) != content {
			t.Errorf("actual %q, expected %q", actual, content)
		}
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o644 {
		t.Errorf("mode %v: others must be able to read a report", info.Mode())
	}
}

func TestAFailedWriteLeavesNoLitter(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "taken", "inner"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := Write(filepath.Join(dir, "taken"), nil); err == nil {
		t.Error("a directory was overwritten")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
	if err := Write(filepath.Join(saved(t, ""), "below"), nil); err == nil {
		t.Error("wrote below a file")
	}
}

func TestRemoveIgnoresOnlyAbsence(t *testing.T) {
	path := saved(t, "")
	if err := Remove(filepath.Dir(path)); err == nil {
		t.Error("removed a directory that has a file in it")
	}
	if err := errors.Join(Remove(path), Remove(path)); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the file is still there")
	}
}

func TestAHugeFileIsRefusedWithoutBeingRead(t *testing.T) {
	path := saved(t, "")
	if err := os.Truncate(path, 65*MiB); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(path, 64*MiB)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > MiB {
		t.Errorf("actual %v after allocating %d bytes", err, used)
	}
}

func TestWriteReportsANameThatTheSystemRefuses(t *testing.T) {
	if err := Write(filepath.Join(t.TempDir(), strings.Repeat("x", 300)), nil); err == nil {
		t.Error("no error")
	}
}
