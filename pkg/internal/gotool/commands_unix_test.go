//go:build unix

package gotool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
)

// installFakeGo puts a shell script on PATH as the go command, and returns a function that lists the arguments of each call.
func installFakeGo(t *testing.T, script string) (listCalls func() []string) {
	t.Helper()
	dir := t.TempDir()
	logPath := filepath.Join(dir, "calls")
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "go"), fmt.Appendf(nil, "#!/bin/sh\necho \"$*\" >>'%s'\n%s\n", logPath, script), 0o700))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return func() []string {
		text, err := os.ReadFile(logPath)
		expect.NoError(t, err)
		return strings.Split(strings.TrimSpace(string(text)), "\n")
	}
}

func TestBinariesShareACommandUnlessTheirNamesCollideOrItIsFull(t *testing.T) {
	listCalls := installFakeGo(t, "")
	importPaths := []string{"a/util", "b/Util", "c/util"}
	for i := range 256 {
		importPaths = append(importPaths, fmt.Sprint("p", i))
	}
	binaries, err := new(Tool).BuildTests(t.Context(), "", "out", importPaths)
	expect.NoError(t, err)
	expect.Elements(t, []string{binaries["a/util"], binaries["b/Util"], binaries["c/util"], binaries["p254"], binaries["p255"]},
		"out/0/util.test", "out/1/Util.test", "out/2/util.test", "out/0/p254.test", "out/1/p255.test")
	expect.Equal(t, len(listCalls()), 3)
}

func TestLinknameCheckIsDisabledInReleasesThatHaveIt(t *testing.T) {
	for goVersion, expected := range map[string]bool{"go1.22.5": false, "go1.23": true, "go1.24.1 X:boringcrypto": true} {
		tool := &Tool{Env: map[string]string{"GOVERSION": goVersion}}
		expect.Equal(t, strings.Contains(tool.listFastBuildFlags()[0], "-checklinkname=0"), expected)
	}
}

func TestUnusableGoEnvIsAnError(t *testing.T) {
	for script, expected := range map[string]string{
		"echo broken >&2; exit 1": "go env failed:\nbroken",
		"echo text":               "reading go env",
		"echo {}":                 "is not in a Go module",
		`echo '{"GOWORK": "go.work", "GOFLAGS": "-c"}'`: "GOFLAGS: thresh cannot run tests with -c",
	} {
		installFakeGo(t, script)
		_, err := New(t.Context(), t.TempDir(), nil)
		expect.ErrorContains(t, err, expected)
	}
}

func TestCopyRunsInItsOwnDirectoryWithoutGoflags(t *testing.T) {
	installFakeGo(t, `if [ "$1" = env ]; then echo '{"GOMOD": "go.mod", "GOMODCACHE": "cache"}'; else echo "[$GOFLAGS] [$GOMODCACHE] $PWD"; fi`)
	t.Setenv("GOFLAGS", "-v")
	t.Setenv("GOMODCACHE", "cache")
	tool, err := New(t.Context(), t.TempDir(), nil)
	expect.NoError(t, err)
	copyDir := t.TempDir()
	output, err := tool.InCopy(func(string) string { return copyDir }, t.TempDir()).run(t.Context(), "list")
	expect.NoError(t, err)
	expect.Equal(t, string(output), "[ ] [cache] "+copyDir+"\n")
}

func TestOnlyMatchedPackagesWhoseTestsEmbedAreListedTwice(t *testing.T) {
	listCalls := installFakeGo(t, `echo '{"ImportPath": "plain"} {"ImportPath": "dependency", "DepOnly": true, "TestEmbedPatterns": ["*"]}'
		case "$*" in *embedding*) echo '{"ImportPath": "embedding", "TestEmbedPatterns": ["*"]}';; esac`)
	for _, pattern := range []string{"plain", "embedding"} {
		_, err := new(Tool).List(t.Context(), []string{pattern})
		expect.NoError(t, err)
	}
	calls := listCalls()
	expect.Equal(t, len(calls), 3)
	expect.Elements(t, strings.Fields(calls[2])[4:], "embedding")
}

func TestFailedOrMalformedListIsAnError(t *testing.T) {
	for script, expected := range map[string]string{"exit 1": "go list failed", "echo '{'": "reading go list"} {
		installFakeGo(t, script)
		_, err := new(Tool).Exports(t.Context(), []string{"p"})
		expect.ErrorContains(t, err, expected)
	}
}

func TestModuleFilesAreWritableOnlyWithModFlagOutsideAWorkspace(t *testing.T) {
	for _, test := range []struct{ flags, workspace, expected string }{
		{"", "", ""},
		{"-mod=mod", "go.work", ""},
		{"-mod=mod", "", "/copy/project/go.mod"},
		{"-mod=mod -modfile=other.mod", "", "/copy/project/other.mod"},
		{"-mod=mod -modfile=/other.mod", "", "/copy/other.mod"},
	} {
		tool := &Tool{Dir: "/project", Env: map[string]string{"GOMOD": "/project/go.mod", "GOWORK": test.workspace}, Flags: Flags{Build: strings.Fields(test.flags)}}
		tool.moduleFiles = tool.findWritableModuleFiles()
		actual := ""
		if files := tool.InCopy(func(path string) string { return "/copy" + path }, "").moduleFiles; files != nil {
			actual = files.modPath
		}
		expect.Equal(t, actual, test.expected)
	}
}

func TestModuleFileUpdatesCarryOverOnlyFromSuccessfulCommands(t *testing.T) {
	installFakeGo(t, `file=${2#-modfile=}; echo "$1" >>"$file"; cat "$file"; printf %s "$file" >&2; [ "$1" != fail ]`)
	modPath := filepath.Join(t.TempDir(), "go.mod")
	tool := &Tool{moduleFiles: &moduleFiles{modPath: modPath}}
	_, err := tool.run(t.Context(), "absent")
	expect.ErrorContains(t, err, modPath)

	expect.NoError(t, os.WriteFile(modPath, []byte("original\n"), 0o600))
	_, err = tool.run(t.Context(), "first")
	expect.NoError(t, err)
	_, err = tool.run(t.Context(), "fail")
	expect.ErrorContains(t, err, "go fail failed")
	content, tempPath, err := tool.runWithStderr(t.Context(), []string{"second"})
	expect.NoError(t, err)
	expect.Equal(t, string(content), "original\nfirst\nsecond\n")
	expect.Contains(t, string(tempPath), "go.mod")
	_, err = os.Stat(string(tempPath))
	expect.Equal(t, os.IsNotExist(err), true)
}

func TestOverlayIsPrivateToTheUser(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "overlay")
	tool := &Tool{Dir: "/project"}
	indexPath, err := tool.WriteOverlay(dir, map[string][]byte{"/project/m.go": nil})
	expect.NoError(t, err)
	for _, path := range []string{dir, indexPath, filepath.Join(dir, overlayDirName, "m.go")} {
		info, err := os.Stat(path)
		expect.NoError(t, err)
		expect.Equal(t, info.Mode().Perm()&0o077, 0)
	}
	_, err = tool.WriteOverlay(dir, map[string][]byte{"/project/m.go/nested.go": nil})
	expect.ErrorContains(t, err, "not a directory")
	_, err = tool.WriteOverlay(dir, map[string][]byte{"relative.go": nil})
	expect.ErrorContains(t, err, "relative.go")
}
