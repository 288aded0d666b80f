package process

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const pageSize = 4096

// A mapping is a line of a process's maps file.
type mapping struct {
	start, end                   uint64
	isWritable, isShared, isFile bool
}

func readMappings(pid int) (mappings []mapping) {
	text, _ := os.ReadFile(getProcDir(pid) + "/maps") // Without mappings, no instruction can be stepped.
	for line := range strings.Lines(string(text)) {
		var m mapping
		var permissions string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &m.start, &m.end, &permissions); err != nil {
			return nil
		}
		m.isWritable, m.isShared, m.isFile = strings.Contains(permissions, "w"), strings.Contains(permissions, "s"), strings.Contains(line, " /")
		mappings = append(mappings, m)
	}
	return mappings
}

// readMemory returns how many bytes it read into buffer, which is not empty.
func readMemory(pid int, address uint64, buffer []byte) int {
	local, remote := unix.Iovec{Base: &buffer[0], Len: uint64(len(buffer))}, unix.RemoteIovec{Base: uintptr(address), Len: len(buffer)}
	size, _ := unix.ProcessVMReadv(pid, []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0)
	return max(size, 0)
}

// readInt32 returns 0 for an address that cannot be read.
func readInt32(pid int, address uint64) int32 {
	var value [4]byte
	readMemory(pid, address, value[:])
	return int32(binary.LittleEndian.Uint32(value[:]))
}

var memorySeed = maphash.MakeSeed()

// hashMemory returns a digest of the private writable pages that are resident or swapped out, and their total size.
func hashMemory(pid int, mappings []mapping) (digest uint64, byteCount int, ok bool) {
	const entrySize, pagesPerRead, presentOrSwapped = 8, 512, 3 << 62
	pagemap, err := os.Open(getProcDir(pid) + "/pagemap")
	if err != nil {
		return 0, 0, false
	}
	defer pagemap.Close()
	var hash maphash.Hash
	hash.SetSeed(memorySeed)
	entries, page := make([]byte, entrySize*pagesPerRead), make([]byte, pageSize)
	for _, m := range mappings {
		for address := m.start; m.isWritable && !m.isShared && address < m.end; address += pageSize {
			offset := (address - m.start) / pageSize % pagesPerRead * entrySize
			if offset == 0 {
				if size, _ := pagemap.ReadAt(entries, int64(address/pageSize*entrySize)); uint64(size/entrySize) < min(pagesPerRead, (m.end-address)/pageSize) {
					return 0, byteCount, false
				}
			}
			if binary.LittleEndian.Uint64(entries[offset:])&presentOrSwapped == 0 {
				continue
			}
			if readMemory(pid, address, page) != pageSize {
				return 0, byteCount, false
			}
			maphash.WriteComparable(&hash, address)
			_, _ = hash.Write(page)
			byteCount += pageSize
		}
	}
	return hash.Sum64(), byteCount, byteCount > 0
}
