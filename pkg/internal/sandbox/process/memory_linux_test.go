package process

import (
	"testing"
	"testing/fstest"
)

func TestAvailableMemoryIsTheTightestLimit(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  int64
	}{
		"no groups": {nil, 8192},
		"version 2, limited above": {map[string]string{
			"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "max\n",
			"sys/fs/cgroup/a/memory.max": "5000\n", "sys/fs/cgroup/a/memory.stat": "anon_thp 7\nanon 1000\nfile 3000\n",
		}, 4000},
		"version 1, in a container": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/1\n", "sys/fs/cgroup/cpu/x/memory.max": "1",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "3000\n", "sys/fs/cgroup/memory/memory.stat": "rss 1\ntotal_rss 500\n",
		}, 2500},
		"a limit above the machine's": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "9000"}, 8192},
	} {
		system := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  99 kB\nMemAvailable:   8 kB\n")}}
		for path, text := range c.files {
			system[path] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := readAvailableMemory(system); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
	if got := AvailableMemory(); got <= 0 || got > 1<<50 {
		t.Errorf("this machine has %d bytes", got)
	}
}
