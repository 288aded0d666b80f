//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
)

// measureTests compares the kill matrix with a cold mutate. Both start without a result cache.
func (b *bench) measureTests(ctx context.Context, subjects []string) error {
	t := table{{"Subject", "thresh tests", "thresh mutate"}}
	defer b.print(&t)
	for _, subject := range subjects {
		cold, err := b.runCold(ctx, subject)
		if err != nil {
			return err
		}
		printProgress("tests on %s", subject)
		matrix, err := b.runOnce(ctx, subject, nil, b.thresh, "tests", b.getWorkersFlag())
		if err != nil {
			return err
		}
		t.add(subject, formatSeconds(matrix.wall), formatSeconds(cold.wall))
		b.atMost("tests", subject+": time over mutate", computeRatio(matrix.wall, cold.wall), 3)
	}
	return nil
}

// measureTry times an edit that survives, which is the slow case: the whole suite runs with it and without it.
func (b *bench) measureTry(ctx context.Context, subjects []string) error {
	t := table{{"Subject", "Edited", "thresh try", "go test ./... after the edit"}}
	defer b.print(&t)
	for _, subject := range subjects {
		w, longest, err := b.prepareLoop(ctx, subject)
		if err != nil {
			return err
		}
		printProgress("try on %s", subject)
		// Each repeat has new text, so that no build comes from Go's cache.
		signature, repeat := getSignature(longest), 0
		tried, tryErr := measureMedian(func() (ran, error) {
			repeat++
			result, err := w.run(ctx, b.thresh, "try", longest.file, "--find", signature, "--replace", signature+"\n\t_ = "+strconv.Itoa(repeat)+";")
			return result, ignoreFindings(err)
		})
		plain, plainErr := measureMedian(func() (ran, error) {
			return runAfterEdit(ctx, w, longest, "go", "test", "-vet=off", "./...")
		})
		if w.remove(); tryErr != nil || plainErr != nil {
			return errors.Join(tryErr, plainErr)
		}
		t.add(subject, longest.name, formatSeconds(tried), formatSeconds(plain))
	}
	return nil
}

// measureRecheck times mutate --func on the longest function, after an edit to a test of its package.
func (b *bench) measureRecheck(ctx context.Context, subjects []string) error {
	t := table{{"Subject", "Function", "thresh mutate --func", "go test of the package"}}
	defer b.print(&t)
	for _, subject := range subjects {
		w, longest, err := b.prepareLoop(ctx, subject)
		if err != nil {
			return err
		}
		printProgress("mutate --func on %s", subject)
		name := findQualifiedName(longest)
		recheck := []string{b.thresh, "mutate", longest.file, "--func", name, b.getWorkersFlag()}
		test, err := findTestOf(ctx, w, longest.pkg)
		if err == nil {
			_, err = w.run(ctx, recheck...) // The run that lists the findings.
		}
		if err != nil {
			return err
		}
		rechecked, recheckErr := measureMedian(func() (ran, error) { return runAfterEdit(ctx, w, test, recheck...) })
		plain, plainErr := measureMedian(func() (ran, error) { return runAfterEdit(ctx, w, test, "go", "test", longest.pkg) })
		if w.remove(); recheckErr != nil || plainErr != nil {
			return errors.Join(recheckErr, plainErr)
		}
		t.add(subject, name, formatSeconds(rechecked), formatSeconds(plain))
		b.atMost("recheck", subject+": time over go test", computeRatio(rechecked, plain), 2)
	}
	return nil
}

// prepareLoop returns a workspace in which the tests have run once, and its longest function.
func (b *bench) prepareLoop(ctx context.Context, subject string) (*workspace, function, error) {
	w, err := b.newWorkspace(ctx, subject)
	if err != nil {
		return nil, function{}, err
	}
	if _, err := w.run(ctx, "go", "test", "./..."); err != nil {
		return nil, function{}, err
	}
	functions, err := listFunctions(ctx, w)
	if err != nil {
		return nil, function{}, err
	}
	functions = slices.DeleteFunc(functions, func(f function) bool { return f.isTest })
	return w, slices.MaxFunc(functions, func(a, b function) int { return a.lines - b.lines }), nil
}

func findTestOf(ctx context.Context, w *workspace, pkg string) (function, error) {
	functions, err := listFunctions(ctx, w)
	index := slices.IndexFunc(functions, func(f function) bool { return f.isTest && f.pkg == pkg })
	if index < 0 {
		return function{}, errors.Join(err, errors.New(pkg+" has no test function"))
	}
	return functions[index], err
}

// getSignature returns the text from the newline before f's declaration to its opening brace.
func getSignature(f function) string {
	return string(f.text[bytes.LastIndex(f.text[:f.body], []byte("\nfunc ")):f.body])
}

// findQualifiedName returns Type.Method for a method, and the name of a function.
func findQualifiedName(f function) string {
	if match := receiverType.FindStringSubmatch(getSignature(f)); match != nil {
		return match[1] + "." + f.name
	}
	return f.name
}

var receiverType = regexp.MustCompile(`^\nfunc \((?:\w+ )?\*?(\w+)`)

// runAfterEdit adds one more statement to f, and then runs a command.
func runAfterEdit(ctx context.Context, w *workspace, f function, words ...string) (_ ran, err error) {
	if f.text, err = os.ReadFile(f.file); err != nil {
		return ran{}, err
	}
	if err := f.touch(); err != nil {
		return ran{}, err
	}
	return w.run(ctx, words...)
}
