package load

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/cache"
)

// findExports returns the file of each package's export data. Asking the go command is half of the time that loading
// a small module takes, so its answer is kept in Go's build cache, beside the files that it names.
func (g *Graph) findExports(ctx context.Context, importPaths []string) (map[string]string, error) {
	if len(importPaths) == 0 {
		return nil, nil
	}
	buildCache, cacheErr := cache.Open(g.Tool.Env["GOCACHE"])
	if cacheErr != nil {
		return g.Tool.Exports(ctx, importPaths)
	}
	key := g.computeExportsKey(importPaths)
	var exports map[string]string
	if entry, _, err := buildCache.GetBytes(key); err == nil && json.Unmarshal(entry, &exports) == nil && allFilesExist(exports) {
		return exports, nil
	}
	exports, err := g.Tool.Exports(ctx, importPaths)
	if entry, marshalErr := json.Marshal(exports); err == nil && marshalErr == nil {
		_ = buildCache.PutBytes(key, entry) // Without the entry, the next run asks again.
	}
	return exports, err
}

// computeExportsKey covers all that decides the types of the packages: the toolchain, its settings, and their sources.
func (g *Graph) computeExportsKey(importPaths []string) cache.ActionID {
	text := fmt.Appendf(nil, "thresh exports %q %q\n", importPaths, g.Tool.Flags.Build)
	for _, name := range strings.Fields("GOROOT GOVERSION GOOS GOARCH GOEXPERIMENT GOAMD64 GOARM64 CGO_ENABLED") {
		text = fmt.Appendln(text, g.Tool.Env[name])
	}
	for _, p := range g.collectImported(importPaths) {
		text = fmt.Appendf(text, "%q %x\n", p.Dir, p.Digest)
	}
	return sha256.Sum256(text)
}

func allFilesExist(paths map[string]string) bool {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return false
		}
	}
	return true
}
