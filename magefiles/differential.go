//go:build mage

package main

import (
	"fmt"

	"github.com/magefile/mage/sh"
)

// Differential compares thresh's statuses with plain go test, on generated modules.
func Differential(
	first *int, // the first seed; the default is 1
	count *int, // the number of seeds; the default is 1000
	repeatAll *bool, // run plain go test for every mutant, which is several times slower
) error {
	// A later flag overrides an earlier one.
	args := []string{"test", "./pkg/internal/differential", "-v", "-count=1", "-timeout=0", "-run=TestStatusesMatchGoTest", "-seed-count=1000"}
	if first != nil {
		args = append(args, fmt.Sprint("-first-seed=", *first))
	}
	if count != nil {
		args = append(args, fmt.Sprint("-seed-count=", *count))
	}
	if repeatAll != nil {
		args = append(args, fmt.Sprint("-repeat-all=", *repeatAll))
	}
	return sh.RunV("go", args...)
}
