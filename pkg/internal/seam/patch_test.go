package seam

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	patchedSource = "one\nsame\n\ntwo\nsame\nthree\n"
	patchHeader   = "diff --git a/f.txt b/f.txt\n--- a/f.txt\n+++ b/f.txt\n"
	oneHunk       = "@@ -2,3 +2,3 @@\n same\n \n-two\n+TWO\n"
)

func applyPatch(t *testing.T, source, patchText string) (Edit, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "f.txt"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	patches, err := ReadPatches(strings.NewReader(patchText))
	if err != nil {
		return Edit{}, err
	}
	return patches[0].Apply(root, "f.txt")
}

func TestAPatchReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := patchHeader + oneHunk
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, patchText := range map[string]string{
		"clean":              clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"byte order mark":    "\ufeff" + clean,
		"UTF-16":             utf16,
		"no final newline":   strings.TrimSuffix(clean, "\n"),
		"trimmed blank line": strings.Replace(clean, "\n \n", "\n\n", 1),
		"surrounding text":   "Subject: fix\n\n" + clean + "-- \n2.39.5\n",
		"diff -u":            "--- f.txt.orig\t2026-01-01 00:00:00\n+++ f.txt\t2026-01-01 00:00:01\n" + oneHunk,
		"stale line numbers": strings.Replace(clean, "-2,3 +2,3", "-40,3 +40,3", 1),
	} {
		expected := Edit{"f.txt", 4, strings.Replace(patchedSource, "two", "TWO", 1)}
		if actual, err := applyPatch(t, patchedSource, patchText); err != nil || actual != expected {
			t.Errorf("%s: actual %+v, %v; expected %+v", name, actual, err, expected)
		}
	}
}

func TestHunksApplyAtTheirStatedLines(t *testing.T) {
	const hunks = "@@ -0,0 +1 @@\n+zero\n@@ -5 +6 @@\n-same\n+other\n@@ -6,0 +8 @@\n+four\n\\ No newline at end of file\n"
	for _, newline := range []string{"\n", "\r\n"} {
		expected := Edit{"f.txt", 1, strings.ReplaceAll("zero\none\nsame\n\ntwo\nother\nthree\nfour", "\n", newline)}
		if actual, err := applyPatch(t, strings.ReplaceAll(patchedSource, "\n", newline), patchHeader+hunks); err != nil || actual != expected {
			t.Errorf("actual %+v, %v; expected %+v", actual, err, expected)
		}
	}
}

func TestAnUnusablePatchIsRefusedWithItsCause(t *testing.T) {
	for expected, patchText := range map[string]string{
		"no unified diff":                        "",
		"limit of 16 MiB":                        strings.Repeat("x", maxPatchSize+1),
		"malformed":                              patchHeader + "@@ -2,9 +2,9 @@\n-two\n+TWO\n",
		"existing text file":                     "--- /dev/null\n+++ b/f.txt\n@@ -0,0 +1 @@\n+one\n",
		`hunk 1 "wo\n" matches 0 times in f.txt`: patchHeader + "@@ -4 +4 @@\n-wo\n+WO\n",
		"matches 2 times in f.txt (lines 2, 5)":  patchHeader + "@@ -1 +1 @@\n-same\n+other\n",
		"before the end of hunk 1":               patchHeader + oneHunk + oneHunk,
	} {
		if _, err := applyPatch(t, patchedSource, patchText); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual error %v; expected %q", err, expected)
		}
	}
}
