//go:build !linux

package mirror

// watcher is never made here: no other system reports changes synchronously.
type watcher struct{}

func newWatcher() *watcher               { return nil }
func (*watcher) add(string, *node) error { return nil }
func (*watcher) addFile(string, *node)   {}
func (*watcher) drain(func(event))       {}
func (*watcher) close()                  {}
