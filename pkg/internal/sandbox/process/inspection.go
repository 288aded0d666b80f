package process

// Inspection declares a command to be a Go program, whose threads may be inspected for proof that it cannot finish.
// Only linux/amd64 does so. Its functions are polled.
type Inspection struct {
	// IsOverBaseline reports whether the program has used enough CPU time to make the search for a cycle worth its cost.
	IsOverBaseline func() bool
	// GetMaxProcsAddress returns the address of the program's runtime.gomaxprocs, or 0 to disable the search for a cycle.
	GetMaxProcsAddress func() uint64
}
