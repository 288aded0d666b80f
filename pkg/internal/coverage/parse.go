package coverage

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/tools/cover"
)

// parse returns the blocks of each file name in an LCOV file or a Go cover profile.
func parse(text string) (map[string][]block, error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	if strings.HasPrefix(strings.TrimSpace(text), "mode:") {
		return parseGo(lines)
	}
	return parseLCOV(lines)
}

func parseGo(lines []string) (map[string][]block, error) {
	// Profiles that were joined with cat repeat the mode line. Only zero or not matters here.
	profile := []string{"mode: set"}
	for _, line := range lines {
		if line != "" && !strings.HasPrefix(line, "mode:") {
			profile = append(profile, line)
		}
	}
	parsed, err := cover.ParseProfilesFromReader(strings.NewReader(strings.Join(profile, "\n")))
	if err != nil {
		return nil, fmt.Errorf("is not a valid Go cover profile: %.300s", err.Error())
	}
	files := map[string][]block{}
	for _, file := range parsed {
		for _, b := range file.Blocks {
			end := point{b.EndLine, b.EndCol}
			if b.StartCol == 0 {
				end = point{b.EndLine + 1, 1} // After a //line directive without a column, only lines are known.
			}
			files[file.FileName] = append(files[file.FileName], block{point{b.StartLine, b.StartCol}, end, b.NumStmt, b.Count != 0})
		}
	}
	return files, nil
}

func parseLCOV(lines []string) (map[string][]block, error) {
	files := map[string][]block{}
	var name string
	for i, line := range lines {
		record, value, _ := strings.Cut(line, ":")
		switch strings.TrimSpace(record) {
		case "SF":
			name = strings.TrimSpace(value)
			if files[name] == nil {
				files[name] = []block{}
			}
		case "end_of_record":
			name = ""
		case "DA":
			b, ok := parseLineRecord(value)
			if !ok || name == "" {
				return nil, fmt.Errorf("has %.60q on line %d; LCOV needs DA:<line>,<count> between SF:<file> and end_of_record", line, i+1)
			}
			files[name] = append(files[name], b)
		}
	}
	if len(files) == 0 {
		return nil, errors.New(`is neither LCOV (it has no "SF:" line) nor a Go cover profile (it does not start with "mode:")`)
	}
	return files, nil
}

// parseLineRecord reads "<line>,<count>[,<checksum>]". Some tools write a large count as 1e+06.
func parseLineRecord(value string) (block, bool) {
	number, rest, _ := strings.Cut(value, ",")
	hits, _, _ := strings.Cut(rest, ",")
	line, lineErr := strconv.Atoi(strings.TrimSpace(number))
	count, countErr := strconv.ParseFloat(strings.TrimSpace(hits), 64)
	return block{point{line, 0}, point{line + 1, 1}, 1, count != 0}, lineErr == nil && countErr == nil
}
