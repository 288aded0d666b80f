//go:build mage

package main

import "github.com/magefile/mage/sh"

// Bench times thresh against its targets, beside any peer on PATH.
func Bench(
	rows *string, // some of fast,heavy,overhead,real,rerun,edit,tests,try,recheck,sleep,service,survivors,replay,commands,scale
	subjects *string, // only these subjects, such as encoding/csv,spf13/cobra
	dirs *string, // module directories to use as the real subjects
	replayRepos *string, // git directories for the replay row
	peers *string, // some of assay,gremlins,gomutants, or none
	workers *string, // workers for every tool; the default is one for each core
	peerCap *string, // how long a peer may take on one subject; the default is 15m
	layout *string, // lay one subject out in this new directory, and measure nothing
) error {
	args := []string{"run", "./scripts/bench"}
	for name, value := range map[string]*string{
		"rows": rows, "subjects": subjects, "dirs": dirs, "replay-repos": replayRepos, "peers": peers, "workers": workers, "cap": peerCap, "layout": layout,
	} {
		if value != nil {
			args = append(args, "-"+name+"="+*value)
		}
	}
	return sh.RunV("go", args...)
}
