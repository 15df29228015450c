package policycheck

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/backflow-hub/backflow/controllers/internal/policycheck/notify"
	"github.com/backflow-hub/backflow/controllers/internal/policycheck/source"
	"github.com/backflow-hub/backflow/controllers/internal/shared/branches"
	"github.com/backflow-hub/backflow/controllers/internal/shared/job"
	"github.com/backflow-hub/backflow/internal/policy"
)

// checkState is what the reconciler keeps of one PolicyCheck between reconciles.
type checkState struct {
	group    *workerGroup
	notifier *notify.Notifier
	// ctx ends when the PolicyCheck no longer runs here.
	ctx  context.Context
	stop context.CancelFunc
	// quietUntil is how long the status of an earlier process may stand. It is zero once this one has written its own.
	quietUntil time.Time

	// specs are those that were last asked for. checks is nil until they are compiled.
	specs     checkSpecs
	turns     *checkTurns
	compiling *job.Job[*compiledChecks]
	checks    *compiledChecks
	// exceptions is replaced when they change, because outcomes point to it.
	exceptions *policy.Exceptions

	// targets are the selected ones, by name.
	targets  map[string]*targetState
	branches map[branches.Key]*branch

	// hadReports is true if Reports could be written at the last reconcile.
	hadReports bool
	// pruning deletes the Reports of other targets, and pruneErr is its last error.
	pruning  *job.Job[error]
	pruneErr error
}

type targetState struct {
	// worker is nil while the checks are being compiled.
	worker *worker
	// outcome is the last that was seen, which may be an earlier worker's. It is nil if there was none.
	outcome *outcome
	// version is that of mirrored.
	version  string
	mirrored *source.Target
}

// setChecks has the checks compiled in the background, if they have changed.
func (s *checkState) setChecks(specs checkSpecs) {
	if !reflect.DeepEqual(specs, s.specs) {
		s.compiling.Cancel()
		turns := s.group.turns.forChecks()
		s.specs, s.turns, s.checks = specs, turns, nil
		s.compiling = job.Start(s.ctx, s.group.enqueue, func(ctx context.Context) (compiled *compiledChecks) {
			_ = turns.run(ctx, func() error {
				compiled = specs.compile(turns, s.group.sensitive)
				return nil
			})
			return compiled
		})
	}
	if compiled := s.compiling.Result(); compiled != nil {
		s.checks, s.compiling = *compiled, nil
	}
}

func (s *checkState) setExceptions(exceptions policy.Exceptions) {
	if s.exceptions == nil || !reflect.DeepEqual(exceptions, *s.exceptions) {
		s.exceptions = &exceptions
	}
}

// setTargets starts and stops workers, and gives them their settings. If problem is not empty, it says why no target
// may be judged.
func (s *checkState) setTargets(set *branches.Set, all []selected, problem string) {
	previous := s.targets
	s.targets = make(map[string]*targetState, len(all))
	outages := map[*branch]string{}
	for _, chosen := range all {
		current := cmp.Or(previous[chosen.name], &targetState{})
		delete(previous, chosen.name)
		s.targets[chosen.name] = current
		if current.mirrored == nil || current.version != chosen.version {
			current.version, current.mirrored = chosen.version, &chosen.mirrored
		}

		assigned := s.assign(set, chosen.target, cmp.Or(problem, chosen.refusal))
		if _, isKnown := outages[assigned.branch]; !isKnown && assigned.branch != nil {
			outages[assigned.branch] = assigned.branch.outage()
		}
		s.runWorker(current, assigned, settings{s.exceptions, current.mirrored, outages[assigned.branch]})
	}
	for _, unselected := range previous {
		unselected.stopWorker()
	}
	maps.DeleteFunc(s.branches, func(_ branches.Key, opened *branch) bool {
		_, isUsed := outages[opened]
		if !isUsed {
			opened.close()
		}
		return !isUsed
	})
}

// assign opens the target's branch, unless there is a problem.
func (s *checkState) assign(set *branches.Set, chosen target, problem string) assignment {
	if problem != "" {
		return assignment{target: chosen, problem: problem}
	}
	if s.branches[chosen.branch] == nil {
		opened, err := openBranch(s.ctx, set, chosen.branch)
		if err != nil {
			return assignment{target: chosen, problem: describeFailure(chosen.branch, err)}
		}
		s.branches[chosen.branch] = opened
	}
	return assignment{target: chosen, checks: s.checks, branch: s.branches[chosen.branch]}
}

func (s *checkState) runWorker(current *targetState, assigned assignment, wanted settings) {
	if current.worker != nil && current.worker.assignment == assigned {
		current.worker.setSettings(wanted)
		return
	}
	current.stopWorker()
	if isCompiling := assigned.problem == "" && assigned.checks == nil; !isCompiling {
		current.worker = s.group.startWorker(s.ctx, assigned, wanted)
	}
}

func (t *targetState) stopWorker() {
	if t.worker != nil {
		t.worker.stop()
		t.worker = nil
	}
}

// progress returns what is known of each target, in the order of their names.
func (s *checkState) progress() (all []progress) {
	for _, name := range slices.Sorted(maps.Keys(s.targets)) {
		current := s.targets[name]
		known := progress{target: name, isPending: true}
		if w := current.worker; w != nil {
			if latest := w.outcome.Load(); latest != nil {
				current.outcome, known.isPending = latest, latest.exceptions != s.exceptions
			}
			if err := w.reportErr.Load(); err != nil {
				known.reportErr = *err
			}
			known.isRefused = w.target.refusal != ""
		}
		known.outcome = current.outcome
		all = append(all, known)
	}
	return all
}

// close ends the workers and the jobs, and lets go of the branches.
func (s *checkState) close() {
	s.stop()
	s.notifier.Stop()
	for _, opened := range s.branches {
		opened.close()
	}
}
