package codediff

import (
	"fmt"
	"go/ast"
	"slices"
	"strconv"
	"strings"
)

// pairByKey calls link for each base item and the first unlinked head item with the same key, and returns the
// items that remain. An empty key matches nothing.
func pairByKey[T any](base, head []T, getKey func(T) string, link func(base, head T)) (baseRest, headRest []T) {
	headIndexes := map[string][]int{}
	for i, item := range head {
		key := getKey(item)
		headIndexes[key] = append(headIndexes[key], i)
	}
	// Linking changes keys, so all are computed first.
	baseKeys := make([]string, len(base))
	for i, item := range base {
		baseKeys[i] = getKey(item)
	}
	isLinked := make([]bool, len(head))
	for i, key := range baseKeys {
		indexes := headIndexes[key]
		if key == "" || len(indexes) == 0 {
			baseRest = append(baseRest, base[i])
			continue
		}
		link(base[i], head[indexes[0]])
		isLinked[indexes[0]], headIndexes[key] = true, indexes[1:]
	}
	for i, item := range head {
		if !isLinked[i] {
			headRest = append(headRest, item)
		}
	}
	return baseRest, headRest
}

// pairDeclarations finds each declaration's counterpart, from the strongest evidence to the weakest.
func pairDeclarations(base, head []*declaration) {
	getQualifiedName := func(d *declaration) string { return fmt.Sprintf("%T %s %s", d.node, d.file.Package.Rel, d.subject) }
	getShortName := func(d *declaration) string { return d.subject[strings.LastIndex(d.subject, ".")+1:] }
	all := slices.Concat(base, head)
	for _, getKey := range []func(*declaration) string{
		// A package may have several declarations named init or _.
		func(d *declaration) string { return getQualifiedName(d) + d.format(ignoreAllNames) },
		getQualifiedName,
		func(d *declaration) string { return d.subject + d.format(ignoreAllNames) },
		formatWithoutOwnNames,
		func(d *declaration) string { return getShortName(d) + d.format(ignoreAllNames) },
		func(d *declaration) string { return d.format(ignoreAllNames) },
		func(d *declaration) string { return fmt.Sprintf("%T %s", d.node, d.subject) },
	} {
		base, head = pairByKey(base, head, getKey, linkDeclarations)
	}
	pairSimilarDeclarations(base, head)
	isPaired := func(d *declaration) bool { return d.counterpart != nil }
	pairReplacedFunctions(filterOut(base, isPaired), filterOut(head, isPaired), all)
}

// pairReplacedFunctions pairs a removed function with a new one that has the same signature and the same callers.
func pairReplacedFunctions(base, head, all []*declaration) {
	callers := map[*symbol][]string{}
	for _, d := range all {
		if own := d.getSymbol(); own != nil && d.counterpart != nil {
			for _, t := range d.listTokens() {
				callers[t.symbol] = append(callers[t.symbol], own.getKey())
			}
		}
	}
	pairByKey(base, head, func(d *declaration) string {
		if _, isFunction := d.node.(*ast.FuncDecl); !isFunction || d.getSymbol() == nil || callers[d.getSymbol()] == nil {
			return ""
		}
		return fmt.Sprint(slices.Sorted(slices.Values(callers[d.getSymbol()])), formatTokens(d.statements[0].tokens, ignoreAllNames))
	}, linkDeclarations)
}

// formatWithoutOwnNames is equal for two declarations that differ only in the names that they declare.
func formatWithoutOwnNames(d *declaration) string {
	indexes := map[*symbol]int{}
	for i, def := range d.definitions {
		indexes[def.symbol] = i
	}
	return d.format(func(s *symbol) string {
		if index, isOwn := indexes[s]; isOwn {
			return strconv.Itoa(index)
		}
		return s.getKey()
	})
}

// minSimilarity is the share of lines that two declarations must have in common, as in git's rename detection.
const minSimilarity = 0.5

// pairSimilarDeclarations pairs declarations that were both renamed and edited.
func pairSimilarDeclarations(base, head []*declaration) {
	lineCounts := map[*declaration]map[string]int{}
	totals := map[*declaration]int{}
	for _, d := range slices.Concat(base, head) {
		lineCounts[d] = map[string]int{}
		for _, line := range splitIntoLines(d.statements) {
			lineCounts[d][formatTokens(line.tokens, ignoreAllNames)]++
			totals[d]++
		}
	}
	for _, b := range base {
		var best *declaration
		bestSimilarity := 0.0
		for _, h := range head {
			commonCount := 0
			for key, count := range lineCounts[b] {
				commonCount += min(count, lineCounts[h][key])
			}
			// One common line, such as a signature, is no evidence.
			similarity := float64(commonCount) / float64(max(totals[b], totals[h]))
			if h.counterpart == nil && commonCount > 1 && similarity >= minSimilarity && similarity > bestSimilarity {
				best, bestSimilarity = h, similarity
			}
		}
		if best != nil {
			linkDeclarations(b, best)
		}
	}
}

// linkDeclarations also pairs the package-level names, methods and fields that the two declare.
func linkDeclarations(base, head *declaration) {
	base.counterpart, head.counterpart = head, base
	isLocal := func(def definition) bool { return def.symbol.scope == localScope }
	baseRest, headRest := filterOut(base.definitions, isLocal), filterOut(head.definitions, isLocal)
	baseRest, headRest = pairByKey(baseRest, headRest, getDefinitionName, linkDefinitions)
	isOwnName := func(def definition) bool { return def.symbol == base.getSymbol() || def.symbol == head.getSymbol() }
	hasEqualCounts := len(baseRest) == len(headRest)
	pairByKey(baseRest, headRest, func(def definition) string {
		if hasEqualCounts || isOwnName(def) {
			return strconv.FormatBool(isOwnName(def))
		}
		return getDefinitionType(def)
	}, linkDefinitions)
}

// pairLocals pairs the parameters, variables and labels of two paired declarations.
func pairLocals(base, head *declaration) {
	isNotLocal := func(def definition) bool { return def.symbol.scope != localScope }
	baseRest, headRest := filterOut(base.definitions, isNotLocal), filterOut(head.definitions, isNotLocal)
	if formatWithoutOwnNames(base) == formatWithoutOwnNames(head) {
		pairByKey(baseRest, headRest, func(definition) string { return "in order" }, linkDefinitions)
		return
	}
	getSite := func(def definition) string {
		return fmt.Sprint(def.index, formatTokens(def.statement.tokens, ignoreLocalNames))
	}
	baseRest, headRest = pairByKey(baseRest, headRest, func(def definition) string { return def.symbol.name + getSite(def) }, linkDefinitions)

	// At the same site, either a name that disappears becomes a new one, or two names are swapped.
	isInBothVersions := map[string]bool{}
	pairByKey(baseRest, headRest, getDefinitionName, func(def, _ definition) { isInBothVersions[def.symbol.name] = true })
	baseRest, headRest = pairByKey(baseRest, headRest, func(def definition) string {
		return fmt.Sprint(isInBothVersions[def.symbol.name], getSite(def))
	}, linkDefinitions)

	baseRest, headRest = pairByKey(baseRest, headRest, getDefinitionName, linkDefinitions)
	// A name that the other version still declares was not renamed: its declaration was added or removed.
	names := map[bool]map[string]bool{true: {}, false: {}}
	for _, def := range slices.Concat(base.definitions, head.definitions) {
		names[def.symbol.isBase][def.symbol.name] = true
	}
	pairByKey(baseRest, headRest, func(def definition) string {
		if names[!def.symbol.isBase][def.symbol.name] {
			return ""
		}
		return getDefinitionType(def)
	}, linkDefinitions)
}

func getDefinitionName(def definition) string { return def.symbol.name }

func getDefinitionType(def definition) string { return fmt.Sprint(def.symbol.object.Type()) }

func linkDefinitions(base, head definition) {
	base.symbol.counterpart, head.symbol.counterpart = head.symbol, base.symbol
}

func filterOut[T any](items []T, isDropped func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), isDropped)
}
