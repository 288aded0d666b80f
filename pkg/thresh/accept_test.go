package thresh

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/thresh-go/thresh/internal/expect"
	"github.com/thresh-go/thresh/pkg/internal/accepted"
	"github.com/thresh-go/thresh/pkg/internal/gitdiff"
	"github.com/thresh-go/thresh/pkg/report"
)

// writeAccepted writes an entry with the reason "old" for each id.
func (w *workbench) writeAccepted(fileByID map[string]string) {
	w.t.Helper()
	list := accepted.List{}
	for id, file := range fileByID {
		list.Add(file, &Mutant{ID: id, Operator: "boundary"}, "old")
	}
	expect.NoError(w.t, list.Write(w.root))
}

// listAccepted returns the id and the reason of each stored entry, sorted.
func (w *workbench) listAccepted() (entries []string) {
	list := w.newSession().accepted
	for _, id := range slices.Sorted(maps.Keys(list)) {
		entries = append(entries, id+" "+list[id].Reason)
	}
	return entries
}

func (w *workbench) runAccept(o AcceptOptions) (*Acceptance, error) {
	o.Options = w.options()
	return Accept(w.t.Context(), o)
}

func TestAcceptRecordsEverySurvivorAndNoKill(t *testing.T) {
	w := newAgeWorkbench(t, grepConfig)
	done, err := w.runAccept(AcceptOptions{Reason: " by design\n"})
	expect.NoError(t, err)
	expect.DeepEqual(t, done, &Acceptance{Accepted: []AcceptedMutant{
		{ID: seniorID, File: "age.go", Line: 5, Subject: "Senior", Kind: "boundary", Edit: ">= becomes >", Reason: "by design"},
	}})
	expect.Equal(t, w.stdout.String(), "accepted "+seniorID+" age.go:5 boundary\n1 accepted, 0 pruned; mutation-accepted.toml holds 1\n")
	expect.Elements(t, w.listAccepted(), seniorID+" by design")
}

func TestAcceptChangesOnlyTheChosenEntries(t *testing.T) {
	const defaultReason = " missing test: no test covers it"
	for name, c := range map[string]struct {
		options       AcceptOptions
		acceptedCount int
		expected      []string
	}{
		"all new":          {AcceptOptions{}, 1, []string{seniorID + " old", adultID + defaultReason}},
		"new id":           {AcceptOptions{IDs: []string{adultID}}, 1, []string{seniorID + " old", adultID + defaultReason}},
		"known id":         {AcceptOptions{IDs: []string{seniorID}}, 1, []string{seniorID + " old"}},
		"new reason":       {AcceptOptions{IDs: []string{seniorID}, Reason: "new"}, 1, []string{seniorID + " new"}},
		"prune":            {AcceptOptions{Prune: true, Reason: "new"}, 0, []string{seniorID + " old"}},
		"prune with an id": {AcceptOptions{Prune: true, IDs: []string{adultID}, Reason: "new"}, 1, []string{seniorID + " old", adultID + " new"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAgeWorkbench(t, boundariesOnly)
			w.writeAccepted(map[string]string{seniorID: "age.go"})
			done, err := w.runAccept(c.options)
			expect.NoError(t, err)
			expect.Equal(t, len(done.Accepted), c.acceptedCount)
			expect.Elements(t, w.listAccepted(), c.expected...)
		})
	}
}

func TestAcceptWritesNoFileWhenNothingChanges(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	expect.NoError(t, getError(w.runAccept(AcceptOptions{Prune: true})))
	expect.Equal(t, w.stdout.String(), "0 accepted, 0 pruned; mutation-accepted.toml holds 0\n")
	expect.Equal(t, w.readFile(accepted.FileName), "")
}

func TestAcceptRefusesAMalformedOrUnknownID(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.expectExit(getError(w.runAccept(AcceptOptions{IDs: []string{"abc"}})), 2, "12 hex digits")
	w.expectExit(getError(w.runAccept(AcceptOptions{IDs: []string{"000000000000"}})), 2, "no mutant has the id")
}

func TestOnlyAnUndetectedMutantOrATimeoutIsAcceptable(t *testing.T) {
	w, r := newWorkbench(t), report.New()
	r.Files["a.go"] = &report.File{}
	add := func(status Status) {
		r.Files["a.go"].Mutants = append(r.Files["a.go"].Mutants, &Mutant{ID: string(status), Result: report.Result{Status: status, StatusReason: "disk full"}})
	}
	for _, status := range []Status{Survived, NoCoverage, Timeout, Killed} {
		add(status)
	}
	w.expectExit(checkAcceptable(r, []string{"Survived", "NoCoverage", "Timeout"}), 0)
	w.expectExit(checkAcceptable(r, []string{"Survived", "Killed"}), 2, "mutant Killed is killed, so there is nothing to accept")
	add(RuntimeError)
	w.expectExit(checkAcceptable(r, []string{"RuntimeError"}), 3, "mutant RuntimeError has no trustworthy status: disk full")
	w.expectExit(checkAcceptable(r, nil), 3, "suspicious")
}

func TestDefaultReasonOfATimeoutSaysThatTheTestsHang(t *testing.T) {
	expect.Equal(t, getDefaultReason(&Mutant{Result: report.Result{Status: Timeout}}), "timeout: the tests hang instead of failing")
}

// newStaleWorkbench has four stale entries, and one of a file that the build leaves out.
func newStaleWorkbench(t *testing.T) *workbench {
	t.Helper()
	w := newAgeWorkbench(t, boundariesOnly+"do_not_mutate = ['mock.go']\n", "mock.go", "package age\n", "age_plan9.go", "package age\n")
	w.writeAccepted(map[string]string{
		"111111111111": "age.go", "222222222222": "deleted.go", "333333333333": "mock.go", "444444444444": "", "555555555555": "age_plan9.go",
	})
	return w
}

func TestPruneRemovesTheEntriesWhoseMutantsAreGone(t *testing.T) {
	w := newStaleWorkbench(t)
	done, err := w.runAccept(AcceptOptions{Prune: true})
	w.checkOutput("accept-prune", err)
	expect.Equal(t, len(done.Pruned), 4)
	expect.Elements(t, w.listAccepted(), "555555555555 old")
}

func TestOnlyAWholeRunWarnsOfEntriesWhoseMutantsAreGone(t *testing.T) {
	for name, c := range map[string]struct {
		run   func(*workbench) error
		warns bool
	}{
		"accept":       {func(w *workbench) error { return getError(w.runAccept(AcceptOptions{})) }, true},
		"accept by id": {func(w *workbench) error { return getError(w.runAccept(AcceptOptions{IDs: []string{adultID}})) }, false},
		"mutate":       {func(w *workbench) error { return getError(w.runMutate(MutateOptions{})) }, true},
		"mutate by id": {func(w *workbench) error { return getError(w.runMutate(MutateOptions{IDs: []string{adultID}})) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newStaleWorkbench(t)
			expect.NoError(t, c.run(w))
			expect.Equal(t, strings.Contains(w.stderr.String(), "lists 4 mutant(s) that no longer survive: 444444444444"), c.warns)
			expect.Equal(t, w.stderr.Len() > 0, c.warns)
		})
	}
}

func TestPruneFollowsAnEntryWhoseFileWasRenamed(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.writeAccepted(map[string]string{seniorID: "age.go"})
	w.commitBase()
	expect.NoError(t, os.Rename(filepath.Join(w.root, "age.go"), filepath.Join(w.root, "years.go")))
	w.replaceInFile("years.go", "Senior", "Retired")
	done, err := w.runAccept(AcceptOptions{Prune: true})
	w.checkOutput("accept-moved", err)
	expect.Elements(t, w.listAccepted(), done.Moved[0].ID+" old")
}

func TestPruneKeepsACurrentEntryAndRemovesOneOfNoVersion(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.writeAccepted(map[string]string{seniorID: "age.go", "111111111111": "age.go"})
	w.commitBase()
	w.replaceInFile("age.go", "18", "21")
	done, err := w.runAccept(AcceptOptions{Prune: true})
	expect.NoError(t, err)
	expect.Elements(t, []int{len(done.Accepted), len(done.Moved), len(done.Pruned)}, 0, 0, 1)
	expect.Elements(t, w.listAccepted(), seniorID+" old")
}

func TestPruneInARepositoryReportsCodeThatDoesNotCompile(t *testing.T) {
	for file, text := range map[string]string{"go.mod": malformedModule, "age.go": "package age; var n = missing\n"} {
		w := newAgeWorkbench(t, boundariesOnly, file, text)
		w.writeAccepted(map[string]string{seniorID: "age.go"})
		runGit(t, w.root, initRepository)
		w.expectExit(getError(w.newSession().followMovedEntries(t.Context())), 3, file+":1")
	}
}

func TestAcceptFailsWhenItCannotWriteTheList(t *testing.T) {
	w := newWorkbench(t)
	s := w.newSession()
	w.writeFile(accepted.FileName+"/file", "")
	w.expectExit(s.saveAcceptance(Acceptance{Accepted: []AcceptedMutant{{}}}), 3, accepted.FileName)
	expect.Equal(t, w.stdout.String(), "")
}

func TestAcceptanceCommitsAreHeadTheLastWriteAndTheBase(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	listCommits := func() []string {
		repo, err := gitdiff.Open(t.Context(), w.root)
		expect.NoError(t, err)
		return w.newSession().listAcceptanceCommits(t.Context(), repo)
	}
	readRef := func(name string) string { return strings.TrimSpace(w.readFile(".git/refs/heads/" + name)) }
	w.commitBase()
	expect.Elements(t, listCommits(), readRef("main"))

	w.writeAccepted(map[string]string{seniorID: "age.go"})
	runGit(t, w.root, "checkout -b written", addFiles, commitFiles, "checkout -b head", commitFiles+" --allow-empty")
	expect.Elements(t, listCommits(), readRef("head"), readRef("written"), readRef("main"))
}

func TestLastGateRefComesFromTheLastRunThatHadOne(t *testing.T) {
	w := newWorkbench(t)
	w.writeReport(partialDir, report.Run{}, Killed)
	expect.Equal(t, w.newSession().getLastGateRef(), "")
	w.writeReport(wholeDir, report.Run{Scope: report.Scope{Since: "develop"}}, Killed)
	expect.Equal(t, w.newSession().getLastGateRef(), "develop")
}

func TestPruneRemovesAnAcceptedRevertOnlyWhenItHasABase(t *testing.T) {
	w := newAgeWorkbench(t, boundariesOnly)
	w.writeAccepted(map[string]string{"111111111111": "age.go"})
	w.replaceInFile(accepted.FileName, "boundary", report.RevertOperator)
	w.expectExit(getError(w.runAccept(AcceptOptions{Prune: true})), 3, "git")
	expect.Elements(t, w.listAccepted(), "111111111111 old")

	w.commitBase()
	expect.NoError(t, getError(w.runAccept(AcceptOptions{Prune: true})))
	expect.Elements(t, w.listAccepted())
}
