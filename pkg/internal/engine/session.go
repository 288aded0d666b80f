package engine

import (
	"slices"

	"github.com/thresh-go/thresh/pkg/internal/cmdexec"
	"github.com/thresh-go/thresh/pkg/internal/load"
	"github.com/thresh-go/thresh/pkg/internal/sandbox"
	"github.com/thresh-go/thresh/pkg/internal/testbuild"
	"github.com/thresh-go/thresh/pkg/internal/workerpool"
)

// A session is a project with an open sandbox.
type session struct {
	*Project
	box      *sandbox.Sandbox
	pool     *workerpool.Pool
	builder  *testbuild.Project
	commands *cmdexec.Runner
}

// withSession calls use with a sandbox that holds extraPaths too.
func (p *Project) withSession(extraPaths []string, use func(*session) error) error {
	cfg := p.cfg
	var overlaid []string
	for _, pkg := range p.graph.Own {
		for _, file := range pkg.AllFiles() {
			if !file.IsData {
				overlaid = append(overlaid, file.Path)
			}
		}
	}
	box, err := sandbox.Open(sandbox.Options{
		Root: cfg.Root, Overlaid: overlaid, Needed: append(p.graph.Needed(), extraPaths...), Writable: cfg.Writable, GoEnv: p.graph.Tool.Env,
		Setup: cfg.WorkerSetup, Teardown: cfg.WorkerTeardown, Warn: p.observer.Warn,
	})
	if err != nil {
		return err
	}
	// Each further worker would cost its worker_setup.
	pool := workerpool.New(cfg.MaxWorkers, len(cfg.WorkerSetup) == 0, sandbox.MemoryBudget())
	err = use(&session{p, box, pool, testbuild.NewProject(p.graph, box, p.observer.Phase, p.observer.Warn), &cmdexec.Runner{
		Graph: p.graph, Sandbox: box, Pool: pool, IsSerial: slices.ContainsFunc(p.suites, p.isSerial),
		TimeoutFactor: cfg.TimeoutFactor, Phase: p.observer.Phase, Progress: p.observer.Progress,
	}})
	p.warnOfCleanup(box.Close())
	return err
}

func (p *Project) warnOfCleanup(err error) {
	if err != nil {
		p.observer.Warn("cleaning up: " + err.Error())
	}
}

// isSerial reports whether a package's tests must run one process at a time.
func (p *Project) isSerial(pkg *load.Package) bool {
	return p.cfg.Serial.Match(pkg.Rel) || p.graph.Tool.Flags.GetPackageParallelism() == 1
}
