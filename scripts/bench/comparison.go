//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/thresh-go/thresh/internal/postgres"
)

// comparison is a table of tools timed on the same subjects.
type comparison struct {
	table
	// leads holds, for each peer, how many times as fast thresh was on each subject that the peer finished.
	leads map[string][]float64
}

func newComparison() *comparison {
	return &comparison{table{{"Subject", "Tool", "Evaluated", "Survived", "Wall", "ms per evaluated mutant", "thresh's lead"}}, map[string][]float64{}}
}

func (r *comparison) addResult(subject, tool string, o, own outcome, err error) {
	if err != nil {
		r.add(subject, tool, "", "", "", err.Error(), "")
		return
	}
	lead := o.getTimePerMutant() / own.getTimePerMutant()
	r.leads[tool] = append(r.leads[tool], lead)
	r.add(subject, tool, strconv.Itoa(o.evaluated), strconv.Itoa(o.survived), formatSeconds(o.wall), fmt.Sprintf("%.1f", o.getTimePerMutant()), formatFactor(lead))
}

// comparePeers runs thresh and the selected peers on a subject, and returns thresh's lead over the best of them; 0 if none finished.
// With onlyBest, a peer is stopped once it cannot be the best.
func (b *bench) comparePeers(ctx context.Context, r *comparison, subject string, selected []string, onlyBest bool) (lead float64, err error) {
	own, err := b.runCold(ctx, subject)
	if err != nil {
		return 0, err
	}
	r.addResult(subject, "thresh", own.outcome, own.outcome, nil)
	var best, bestSoFar float64
	for _, p := range listPeers() {
		if !b.hasPeer(p.name) || !isSelected(selected, p.name) {
			continue
		}
		o, err := b.runPeer(ctx, p, subject, b.workers, bestSoFar)
		r.addResult(subject, p.name, o, own.outcome, err)
		if err == nil && (best == 0 || o.getTimePerMutant() < best) {
			best = o.getTimePerMutant()
		}
		if onlyBest {
			bestSoFar = best
		}
	}
	return best / own.getTimePerMutant(), ctx.Err()
}

func (b *bench) measureFast(ctx context.Context, subjects []string) error {
	r := newComparison()
	defer b.print(&r.table)
	for _, subject := range subjects {
		if _, err := b.comparePeers(ctx, r, subject, nil, false); err != nil {
			return err
		}
	}
	for _, target := range []struct {
		peer string
		lead float64
	}{{"gremlins", 25}, {"gremlins", 50}, {"assay", 5}} {
		leads := r.leads[target.peer]
		b.atLeast("fast", fmt.Sprintf("lead over %s, geometric mean of %d subjects", target.peer, len(leads)), computeGeometricMean(leads), target.lead)
	}
	if leads := r.leads["assay"]; len(leads) > 0 {
		b.atLeast("fast", "least lead over assay", slices.Min(leads), 2)
	}
	return nil
}

func (b *bench) measureHeavy(ctx context.Context, _ []string) error {
	r := newComparison()
	defer b.print(&r.table)
	lead, err := b.comparePeers(ctx, r, heavySubject, []string{"assay"}, false)
	b.atLeast("heavy", "lead over assay", lead, 5)
	return err
}

func (b *bench) measureReal(ctx context.Context, subjects []string) error {
	r := newComparison()
	defer b.print(&r.table)
	for _, subject := range subjects {
		lead, err := b.comparePeers(ctx, r, subject, nil, true)
		if err != nil {
			return err
		}
		b.atLeast("real", subject+": lead over the best peer that finishes", lead, 2)
	}
	b.atLeast("real", "lead over assay, geometric mean", computeGeometricMean(r.leads["assay"]), 5)
	return nil
}

func (b *bench) measureService(ctx context.Context, _ []string) error {
	if err := b.startPostgres(); errors.Is(err, postgres.ErrNotInstalled) {
		fmt.Fprintf(b.out, "Skipped: %v.\n\n", err)
		return nil
	} else if err != nil {
		return err
	}
	own, err := b.runCold(ctx, serviceSubject)
	if err != nil {
		return err
	}
	fmt.Fprint(b.out, "Peers have no database for each worker. A peer's statuses are taken as right with one worker, "+
		"and with more if it then finds as many survivors.\n\n")
	r := newComparison()
	defer b.print(&r.table)
	r.addResult(serviceSubject, "thresh", own.outcome, own.outcome, nil)
	for _, p := range listPeers() {
		if !b.hasPeer(p.name) {
			continue
		}
		alone, aloneErr := b.runPeer(ctx, p, serviceSubject, 1, 0)
		r.addResult(serviceSubject, p.name+", 1 worker", alone, own.outcome, aloneErr)
		o, err := b.runPeer(ctx, p, serviceSubject, b.workers, 0)
		if err == nil && (aloneErr != nil || o.survived != alone.survived) {
			err = unfinished(fmt.Sprintf("other statuses: %d of %d survived", o.survived, o.evaluated))
		}
		r.addResult(serviceSubject, p.name, o, own.outcome, err)
	}
	delete(r.leads, "thresh")
	var least float64
	for _, lead := range r.leads {
		least = min(cmp.Or(least, lead[0]), lead[0])
	}
	b.atLeast("service", "lead over the best peer with right statuses", least, 2)
	return ctx.Err()
}
