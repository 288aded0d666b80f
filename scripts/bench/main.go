//go:build unix

// Bench times thresh against its targets, beside any peer on PATH, and prints Markdown tables.
// Run it from the repository's root, on a quiet machine.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// settings are the command line. An empty list stands for all.
type settings struct {
	rows, subjects, peers []string
	workers, edits        int
	peerCap               time.Duration
	layout                string
}

func main() {
	var s settings
	list := func(name, usage string, known []string, chosen *[]string) {
		flag.Func(name, usage+": "+strings.Join(known, ","), func(value string) error {
			*chosen = strings.Split(value, ",")
			if i := slices.IndexFunc(*chosen, func(name string) bool { return !slices.Contains(append(listRealSubjects(), known...), name) }); i >= 0 {
				return fmt.Errorf("%q is none of %s", (*chosen)[i], strings.Join(known, ", "))
			}
			return nil
		})
	}
	list("rows", "rows to measure", listNames(listRows(), func(r row) string { return r.name }), &s.rows)
	list("subjects", "subjects to use", listNames(listSubjects(), func(s subject) string { return s.name }), &s.subjects)
	list("peers", "peers to run, if on PATH", append(listNames(listPeers(), func(p peer) string { return p.name }), "none"), &s.peers)
	flag.IntVar(&s.workers, "workers", runtime.NumCPU(), "workers for every tool")
	flag.IntVar(&s.edits, "edits", 10, "how many edits the edit row makes to each subject")
	flag.DurationVar(&s.peerCap, "cap", 15*time.Minute, "how long a peer may take on one subject")
	flag.StringVar(&s.layout, "layout", "", "lay out the one subject that -subjects names in this new `directory`, and measure nothing")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) error {
	if s.workers < 1 || s.edits < 1 || s.peerCap <= 0 {
		return errors.New("-workers, -edits and -cap must be above zero")
	}
	if s.layout != "" && len(s.subjects) != 1 {
		return errors.New("-layout needs one subject, such as -subjects=encoding/csv")
	}
	b, err := newBench(s, os.Stdout)
	if err != nil {
		return err
	}
	defer b.close()
	if s.layout != "" {
		return b.layOut(ctx, s.subjects[0], s.layout)
	}
	return b.measure(ctx)
}

func listNames[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

func isSelected(list []string, name string) bool {
	return len(list) == 0 || slices.Contains(list, name)
}
