package accepted

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/thresh-go/thresh/pkg/internal/exitcode"
	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// FileName is the list's name, beside the config.
const FileName = "mutation-accepted.toml"

const (
	format = 1
	// maxSize holds some 200,000 entries.
	maxSize = 64 * textfile.MiB
	heading = "# Known survivors. They count in the score, but do not fail a gate.\n" +
		"# \"thresh accept\" rewrites this file: it keeps edited reasons, and drops comments.\n"
)

var validID = regexp.MustCompile(`^[0-9a-f]{12}$`)

type stored struct {
	Version int     `toml:"version"`
	Entries []Entry `toml:"mutant,omitempty"`
}

// Read reads the list in root; it is empty when there is no file. Its errors are usage errors.
func Read(root string) (List, error) {
	text, err := textfile.Read(filepath.Join(root, FileName), maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return List{}, nil
	}
	if err != nil {
		return nil, exitcode.NewUsageError("%w", err)
	}
	list, err := parse(string(text))
	if err != nil {
		return nil, exitcode.NewUsageError("%s: %w", FileName, err)
	}
	return list, nil
}

func parse(text string) (List, error) {
	var file stored
	meta, err := toml.Decode(text, &file)
	if err != nil {
		// Keys are decoded in no fixed order, and a newer version explains any other problem.
		var head struct{ Version int }
		if _, err := toml.Decode(text, &head); err != nil {
			return nil, err
		}
		file.Version = head.Version
	}
	if file.Version > format {
		return nil, fmt.Errorf("it has version %d, but this thresh reads up to version %d; upgrade thresh", file.Version, format)
	}
	if err != nil {
		return nil, err
	}
	// The next rewrite would lose such a key.
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("unknown key %s; a [[mutant]] has id, file, line, subject, kind, edit and reason", unknown[0])
	}
	list := List{}
	for i, entry := range file.Entries {
		entry.ID = strings.ToLower(strings.TrimSpace(entry.ID))
		if !validID.MatchString(entry.ID) {
			return nil, fmt.Errorf("[[mutant]] number %d has the id %.40q, which is not 12 hex digits", i+1, entry.ID)
		}
		if strings.TrimSpace(entry.Reason) == "" {
			return nil, fmt.Errorf("mutant %s has no reason; say why it may survive", entry.ID)
		}
		// Two branches may have accepted the same mutant.
		if earlier := list[entry.ID].Reason; !strings.Contains(entry.Reason, earlier) {
			entry.Reason = earlier + "; " + entry.Reason
		}
		list[entry.ID] = entry
	}
	return list, nil
}

// Write replaces the list in root, sorted by location. A symlink stays, and its target is replaced.
func (l List) Write(root string) error {
	text := bytes.NewBufferString(heading)
	encoder := toml.NewEncoder(text)
	encoder.Indent = ""
	if err := encoder.Encode(stored{format, l.sortEntries()}); err != nil {
		return err
	}
	path := filepath.Join(root, FileName)
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		// There is no file to replace. If path is a dangling symlink, this creates its target.
		return os.WriteFile(path, text.Bytes(), 0o644)
	}
	return textfile.Write(target, text.Bytes())
}
