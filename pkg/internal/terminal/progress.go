package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/thresh-go/thresh/pkg/internal/safetext"

	"github.com/schollz/progressbar/v3"
)

// Non-interactive output gets one line per tenth of the work, at least minLineInterval apart.
const (
	lineCount       = 10
	minLineInterval = 5 * time.Second
)

// minRedrawInterval avoids one redraw per mutant result on a slow terminal.
const minRedrawInterval = 100 * time.Millisecond

// Progress shows the progress of a run: a bar with an estimate on a terminal, a few plain
// lines elsewhere. It is safe for concurrent use.
type Progress struct {
	mu       sync.Mutex
	terminal *Terminal
	bar      *progressbar.ProgressBar

	done, total, step int
	started, printed  time.Time
	// The rate is measured from older, which advances whenever the elapsed time doubles. That soon
	// excludes the cached results and fast kills at the start, and is stable in a long run.
	older, newer checkpoint
}

// checkpoint is how many mutants were done after some elapsed time.
type checkpoint struct {
	elapsed time.Duration
	done    int
}

// NewProgress returns a Progress that writes to out, which is normally standard error.
func NewProgress(out io.Writer, getenv func(string) string) *Progress {
	return &Progress{terminal: New(out, getenv)}
}

// Phase announces a step that has no count.
func (p *Progress) Phase(text string) {
	p.printAboveBar(func() { p.terminal.writeLine(0, Cell{text, Faint}) })
}

// Warn prints a warning, which under GitHub Actions is also an annotation.
func (p *Progress) Warn(text string) {
	p.printAboveBar(func() {
		if p.terminal.isGitHubActions {
			p.terminal.write(safetext.FormatWorkflowCommand("warning", "title=thresh", "warning: "+text))
			return
		}
		p.terminal.writeLine(0, Cell{"warning: " + text, Yellow})
	})
}

// Progress says that done of total mutants have a result.
func (p *Progress) Progress(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if total != p.total {
		p.removeBar()
		p.done, p.total, p.step = done, total, 0
		p.older, p.newer = checkpoint{done: done}, checkpoint{done: done}
		p.started, p.printed = time.Now(), time.Now()
	}
	// Workers may report out of order.
	p.done = max(p.done, done)
	if elapsed := time.Since(p.started); elapsed >= max(2*p.newer.elapsed, time.Second) {
		p.older, p.newer = p.newer, checkpoint{elapsed, p.done}
	}
	switch {
	case p.done >= total:
		p.removeBar()
	case p.terminal.interactive:
		p.drawBar()
	default:
		p.printStep()
	}
}

// Counts says that Done of Total mutants have a result.
type Counts struct{ Done, Total int }

// GetCounts returns the latest counts, which are zero until the evaluation starts.
func (p *Progress) GetCounts() Counts {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Counts{p.done, p.total}
}

// Close removes the bar.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removeBar()
}

// printAboveBar prints above the bar, which the next result redraws.
func (p *Progress) printAboveBar(writeMessage func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.removeBar()
	writeMessage()
}

// A display that cannot be written to must not end the run, so the bar's errors are dropped.
func (p *Progress) drawBar() {
	if p.bar != nil && time.Since(p.printed) < minRedrawInterval {
		return
	}
	p.printed = time.Now()
	if p.bar == nil {
		p.bar = progressbar.NewOptions(p.total,
			progressbar.OptionSetWriter(p.terminal.out),
			progressbar.OptionSetWidth(20),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd(),
		)
	}
	p.bar.Describe(p.formatStatus())
	_ = p.bar.Set(p.done)
}

func (p *Progress) removeBar() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}

func (p *Progress) printStep() {
	step := p.done * lineCount / p.total
	if step > p.step && time.Since(p.printed) >= minLineInterval {
		p.step, p.printed = step, time.Now()
		p.terminal.Printf("%s\n", p.formatStatus())
	}
}

func (p *Progress) formatStatus() string {
	text := fmt.Sprintf("evaluated %d of %d mutants", p.done, p.total)
	if p.done == p.older.done {
		return text
	}
	remaining := (time.Since(p.started) - p.older.elapsed) / time.Duration(p.done-p.older.done) * time.Duration(p.total-p.done)
	return fmt.Sprintf("%s, about %s left", text, max(remaining.Round(time.Second), time.Second))
}
