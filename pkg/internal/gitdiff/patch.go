package gitdiff

import (
	"fmt"
	"strconv"
	"strings"
)

// parsePatch reads a patch that has no context and no name prefixes, and applies convertPath to its names.
// Its content lines start with < and >, so that no source text can be mistaken for a header.
func parsePatch(patch string, convertPath func(string) string) (map[string]GoFile, error) {
	files := map[string]GoFile{}
	var basePath, path string
	for line := range strings.SplitSeq(patch, "\n") {
		if name, ok := parseHeader(line, "--- ", "rename from "); ok {
			if basePath = ""; name != nullPath {
				basePath = convertPath(name)
				files[basePath] = GoFile{BasePath: basePath}
			}
		} else if name, ok := parseHeader(line, "+++ ", "rename to "); ok && name != nullPath {
			path = convertPath(name)
			files[path] = GoFile{BasePath: basePath}
		} else if strings.HasPrefix(line, "@@") {
			first, count, err := parseHunkHeader(line)
			if err != nil {
				return nil, fmt.Errorf("cannot read git's diff of %s at %q: %w", path, line, err)
			}
			for i := range count {
				files[path] = GoFile{append(files[path].Lines, first+i), basePath}
			}
		}
	}
	return files, nil
}

// nullPath is the old name of an added file, and the new name of a deleted one.
const nullPath = "/dev/null"

func parseHeader(line string, headers ...string) (name string, ok bool) {
	for _, header := range headers {
		if name, ok := strings.CutPrefix(line, header); ok {
			// git ends a name that holds a space with a tab, and quotes an odd one as C does.
			name = strings.TrimSuffix(name, "\t")
			if unquoted, err := strconv.Unquote(name); err == nil {
				return unquoted, true
			}
			return name, true
		}
	}
	return "", false
}

// parseHunkHeader reads "@@ -3 +4,2 @@" as two lines from line 4. A count of 1 is left out.
func parseHunkHeader(header string) (first, count int, err error) {
	var before, after string
	if _, err := fmt.Sscanf(header, "@@ -%s +%s @@", &before, &after); err != nil {
		return 0, 0, err
	}
	_, err = fmt.Sscanf(after+",1", "%d,%d", &first, &count)
	return first, count, err
}
