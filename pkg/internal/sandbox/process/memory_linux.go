package process

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
)

// AvailableMemory returns the bytes that new processes can take without swapping or meeting a container's limit.
func AvailableMemory() int64 { return readAvailableMemory(os.DirFS("/")) }

func readAvailableMemory(system fs.FS) int64 {
	available := int64(math.MaxInt64)
	if kilobytes, ok := readFigure(system, "proc/meminfo", "MemAvailable:"); ok {
		available = kilobytes << 10
	}
	groups, _ := fs.ReadFile(system, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		limitFile, usedKey := "memory.max", "anon "
		if controller == "memory" {
			limitFile, usedKey = "memory.limit_in_bytes", "total_rss "
		} else if controller != "" {
			continue
		}
		// Any group above may hold the limit, and a container sees its own group as the top one.
		for below := ""; group != below; below, group = group, path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", controller, group)
			if limit, ok := readFigure(system, path.Join(dir, limitFile), ""); ok {
				used, _ := readFigure(system, path.Join(dir, "memory.stat"), usedKey)
				available = min(available, limit-used)
			}
		}
	}
	return available
}

// readFigure returns the number after key, on the first line of the file that starts with key.
func readFigure(system fs.FS, file, key string) (int64, bool) {
	text, _ := fs.ReadFile(system, file)
	for line := range strings.Lines(string(text)) {
		if rest, found := strings.CutPrefix(line, key); found {
			digits, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			figure, err := strconv.ParseInt(digits, 10, 64)
			return figure, err == nil
		}
	}
	return 0, false
}
