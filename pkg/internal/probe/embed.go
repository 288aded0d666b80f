//go:build !withoutprobesource

package probe

import "embed"

// Source holds the files that are compiled into tests. It includes hooks, which thresh itself does not link.
//
//go:embed attach.go events.go files.go heap.go hugepages_linux.go hugepages_other.go map_unix.go map_windows.go
//go:embed numbers.go scheduler.go script.go shared.go snapshot.go steps.go subtests.go values.go switches.go tests.go hooks.go hooks_unix.go
var Source embed.FS
