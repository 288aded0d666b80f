package probe

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/thresh-go/thresh/internal/expect"
)

func TestDigestOfFilesChangesOnlyWithWhatRemains(t *testing.T) {
	root := t.TempDir()
	path, control := filepath.Join(root, "sub", "file"), filepath.Join(root, ControlFile)
	expect.NoError(t, os.WriteFile(control, nil, 0o600))
	modified := time.Unix(1, 0)
	write := func(text string) error {
		expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		return os.Chtimes(path, modified, modified)
	}
	for i, c := range []struct {
		edit      func() error
		isChanged bool
	}{
		{func() error { return os.Mkdir(filepath.Dir(path), 0o700) }, true},
		{func() error { return write("a") }, true},
		{func() error { return write("ab") }, true},
		{func() error { return os.Chtimes(path, modified, time.Unix(2, 0)) }, true},
		{func() error { return os.Chmod(path, 0o400) }, true},
		{func() error { return os.WriteFile(control, []byte("log"), 0o600) }, false},
		{func() error { expect.NoError(t, os.Mkdir(path+"2", 0o700)); return os.Remove(path + "2") }, false},
	} {
		before, _ := hashFiles(root)
		expect.NoError(t, c.edit())
		if after, isComplete := hashFiles(root); !isComplete || (after != before) != c.isChanged {
			t.Errorf("edit %d: changed = %t, complete = %t", i, after != before, isComplete)
		}
	}
}

func TestDigestOfTooManyFilesOrOfNoDirectoryIsIncomplete(t *testing.T) {
	root := t.TempDir()
	_, isComplete := hashFiles(filepath.Join(root, "absent"))
	expect.Equal(t, isComplete, false)
	for i := range maxHashedFiles {
		expect.NoError(t, os.WriteFile(filepath.Join(root, strconv.Itoa(i)), nil, 0o600))
	}
	_, isComplete = hashFiles(root)
	expect.Equal(t, isComplete, false)
}
