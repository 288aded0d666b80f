//go:build unix

package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// table is a Markdown table. Its first row is the header.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (t table) String() string {
	var text strings.Builder
	for i, cells := range t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "%s|\n", strings.Repeat("|---", len(cells)))
		}
	}
	return text.String() + "\n"
}

// print takes a pointer, so that a deferred call prints the rows that a failure cut short.
func (b *bench) print(t *table) { fmt.Fprint(b.out, *t) }

func (b *bench) atLeast(row, measure string, actual, expected float64) {
	b.recordTarget(row, measure, fmt.Sprint("at least ", expected), actual, actual >= expected)
}

func (b *bench) atMost(row, measure string, actual, expected float64) {
	b.recordTarget(row, measure, fmt.Sprint("at most ", expected), actual, actual <= expected)
}

func (b *bench) recordTarget(row, measure, expected string, actual float64, met bool) {
	if actual > 0 {
		b.targets.add(row, measure, expected, formatFactor(actual), formatBool(met))
	} else {
		b.targets.add(row, measure, expected, "not measured", "")
	}
}

func (b *bench) holds(row, claim string, met bool) {
	b.targets.add(row, claim, "yes", formatBool(met), formatBool(met))
}

func formatBool(yes bool) string {
	if yes {
		return "yes"
	}
	return "**no**"
}

func formatSeconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func formatFactor(factor float64) string { return fmt.Sprintf("%.2f", factor) }

func computeRatio[T ~int | ~int64](a, b T) float64 { return float64(a) / float64(b) }

func computeMedian[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// computeGeometricMean of nothing is NaN, which counts as not measured.
func computeGeometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
