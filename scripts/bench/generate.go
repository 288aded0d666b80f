//go:build unix

package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// The shape of a generated package, which gives it a little over 250 mutants.
const (
	functionsPerPackage = 3
	rulesPerFunction    = 7
	// layers is the length of the longest chain of imports. Every package also imports the first.
	layers = 5
	// grid is how many values of each argument a test tries. It is past every rule's threshold.
	grid = 12
	// clampAt is the boundary that leaves one survivor in each package, for its importers to face.
	clampAt = 100
)

func getGeneratedName(n int) string { return fmt.Sprintf("p%03d", n) }

// generateModule writes a module of arithmetic whose tests sleep for so long.
func generateModule(packages int, sleep time.Duration) func(context.Context, string) error {
	return func(_ context.Context, dir string) error {
		files := map[string]string{"go.mod": "module generated\n\ngo 1.25\n"}
		for n := range packages {
			path := getGeneratedName(n) + "/" + getGeneratedName(n)
			files[path+".go"], files[path+"_test.go"] = generatePackage(n, sleep)
		}
		return writeFiles(dir, files)
	}
}

func listImports(n int) []int {
	switch {
	case n == 0:
		return nil
	case (n-1)%(layers-1) == 0:
		return []int{0}
	}
	return []int{0, n - 1}
}

func generatePackage(n int, sleep time.Duration) (source, tests string) {
	var code, test strings.Builder
	fmt.Fprintf(&code, "package %s\n\n", getGeneratedName(n))
	linked := "Clamp(a)"
	for _, imported := range listImports(n) {
		fmt.Fprintf(&code, "import \"generated/%s\"\n", getGeneratedName(imported))
		linked += " + " + getGeneratedName(imported) + ".Clamp(a)"
	}
	fmt.Fprintf(&code, "\nfunc Clamp(a int) int {\n\tif a > %d {\n\t\treturn %[1]d\n\t}\n\treturn a\n}\n", clampAt)
	fmt.Fprintf(&code, "\nfunc Link(a, b int) int {\n\treturn %s + b\n}\n", linked)

	fmt.Fprintf(&test, testHeader, getGeneratedName(n), int64(sleep), grid, grid)
	check := func(name, call string, f func(a, b int) int) {
		fmt.Fprintf(&test, "\nfunc Test%s(t *testing.T) { check(t, func(a, b int) int { return %s }, %d) }\n", name, call, checksum(f))
	}
	check("Link", "Link(a*20+1, b)", func(a, b int) int { return min(a*20+1, clampAt)*(1+len(listImports(n))) + b })
	for f := range functionsPerPackage {
		name := fmt.Sprint("Score", f)
		threshold := func(rule int) int { return rule + 2 }
		factor := func(rule int) int { return 3 + (n+f*5+rule*7)%13 }
		fmt.Fprintf(&code, "\nfunc %s(a, b int) int {\n\ttotal := a + b\n", name)
		for rule := range rulesPerFunction {
			fmt.Fprintf(&code, "\tif a > %d {\n\t\ttotal += b*%d - a + %d\n\t}\n", threshold(rule), factor(rule), n+2)
		}
		code.WriteString("\treturn total\n}\n")
		check(name, name+"(a, b)", func(a, b int) int {
			total := a + b
			for rule := range rulesPerFunction {
				if a > threshold(rule) {
					total += b*factor(rule) - a + n + 2
				}
			}
			return total
		})
	}
	return code.String(), test.String()
}

const testHeader = `package %s

import (
	"testing"
	"time"
)

func check(t *testing.T, f func(a, b int) int, expected uint32) {
	time.Sleep(%d)
	var sum uint32
	for a := range %d {
		for b := range %d {
			sum = sum*31 + uint32(f(a, b))
		}
	}
	if sum != expected {
		t.Errorf("checksum %%d, expected %%d", sum, expected)
	}
}
`

// checksum is what check, in testHeader, computes.
func checksum(f func(a, b int) int) (sum uint32) {
	for i := range grid * grid {
		sum = sum*31 + uint32(f(i/grid, i%grid))
	}
	return sum
}
