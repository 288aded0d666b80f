package cache

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/textfile"
)

// getBuildID identifies the running program. Another build may evaluate differently, so it shares no records.
var getBuildID = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return time.Now().String()
	}
	defer file.Close()
	hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, _ := io.Copy(hash, file)
	return fmt.Sprintf("thresh %d %x", size, hash.Sum32())
})

func writeRecord[T any](c *Cache, name string, record *T) error {
	var data bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&data, gzip.BestSpeed)
	zip.Comment = getBuildID()
	if err := errors.Join(gob.NewEncoder(zip).Encode(record), zip.Close()); err != nil {
		return err
	}
	return textfile.Write(filepath.Join(c.dir, name), data.Bytes())
}

// readRecord returns nil for a file that is absent, damaged or from another build.
func readRecord[T any](c *Cache, name string) *T {
	path := filepath.Join(c.dir, name)
	record, err := decodeRecord[T](path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.warn(fmt.Sprintf("the cached results in %s are damaged (%v); evaluating those mutants again", path, err))
		_ = textfile.Remove(path)
		return nil
	}
	return record
}

func decodeRecord[T any](path string) (*T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	zip, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil || zip.Comment != getBuildID() {
		return nil, err
	}
	// Reading to the end checks the checksum before anything is decoded.
	if data, err = io.ReadAll(zip); err != nil {
		return nil, err
	}
	record := new(T)
	return record, gob.NewDecoder(bytes.NewReader(data)).Decode(record)
}
