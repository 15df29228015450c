package commit

import (
	"cmp"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/internal/hotfix"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
)

// Options are the same for every writer.
type Options struct {
	// PushInterval is the least time between the starts of two pushes.
	PushInterval time.Duration
	// Turns is shared by the writers that keep to one Settings.MinInterval together. It may be nil.
	Turns *PushTurns
	// MaxBacklog is how many bytes of changes may wait before only each object's latest change is kept.
	MaxBacklog int64
	// Fence, if set, returns an error while this process may have lost its targets to another.
	// It must close the targets that it did lose before it returns nil again.
	Fence func() error
	// Meter may be nil.
	Meter Meter
	// Pushed, if set, is told of each push that moved a branch. The repository is named as by
	// remote.Remote.Repository. It must not block.
	Pushed func(repository, branch string)
}

// Meter takes measurements. It must not block.
type Meter interface {
	// Pushed takes the result of an attempt: success, conflict or failure.
	Pushed(result string)
	// Delivered takes how long a live change waited until the remote had it.
	Delivered(time.Duration)
}

// The results that Meter.Pushed takes.
const (
	resultSuccess  = "success"
	resultConflict = "conflict"
	resultFailure  = "failure"
)

func (o Options) countPush(result string) {
	if o.Meter != nil {
		o.Meter.Pushed(result)
	}
}

func (o Options) checkFence() error {
	if o.Fence == nil {
		return nil
	}
	return o.Fence()
}

// Settings are a repository's, and may change at any time.
type Settings struct {
	// Remote is nil while the repository cannot be used, and Unusable says why.
	Remote   *remote.Remote
	Unusable error
	// Window is how long an author must be silent before their changes are committed. Zero commits each change alone.
	Window    time.Duration
	Committer git.Person
	Templates Templates
	Signer    ssh.Signer
	// FormerCommitter, unless zero, is an earlier identity of the Committer. Its commits count as the writer's own.
	FormerCommitter git.Person
	// MinInterval is the least time between two pushes to the repository, on any branch. Nil is the host's default.
	MinInterval *time.Duration
	// Forge is nil while the host's pull requests cannot be used, and NoForge says why.
	Forge   forge.Client
	NoForge error
}

func (s Settings) committers() []git.Person {
	return []git.Person{s.Committer, cmp.Or(s.FormerCommitter, s.Committer)}
}

// minInterval is zero while the repository cannot be used.
func (s Settings) minInterval() time.Duration {
	switch {
	case s.Remote == nil:
		return 0
	case s.MinInterval != nil:
		return *s.MinInterval
	}
	return s.Remote.DefaultMinInterval()
}

// TargetOptions are the settings of a target that never change.
type TargetOptions struct {
	Namespace, Name, Cluster, Path string
	// Trailer, if set, is one more line for every default message.
	Trailer string
	// Source, if set, is recorded in each commit, and checked against what the folder's commits record.
	Source *Source
	// Applier, if set, applies the folder to the cluster. Only hand edits are written then.
	Applier hotfix.Applier
	// Proposer, if set, takes the changes, and nothing is pushed to the branch.
	Proposer Proposer
	// Resume is what an earlier run left, or nil.
	Resume *ResumeState
	// Notify is called when the status may have changed. It must neither block nor call the writer.
	Notify func()
	// Resnapshot must hand the target its whole state again before it returns.
	Resnapshot func()
	// Listing, if set, reports whether first snapshots of more types are on their way.
	Listing func() bool
	// AfterIntake, if set, calls a function once the changes that are on their way to the target have arrived.
	AfterIntake func(func())
	// RequestCheckpoint, if set, is called when the target's ResumeState must be stored soon.
	// It must neither block nor call the writer.
	RequestCheckpoint func()
	// HastenCheckpoint is the same for an everyday event, for whose checkpoint the status should not wait.
	HastenCheckpoint func()
}
