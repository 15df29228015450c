package standby

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
)

const (
	// lookBack is how many earlier commits must not contradict a date before it is believed.
	lookBack = 100
	// dateTolerance is how far a commit's date may be from its arrival without a Correction.
	dateTolerance = time.Minute
	// MaxCorrections is how many a caller needs to keep.
	MaxCorrections = 32
)

// Dated is a commit with a time.
type Dated struct {
	Commit git.Hash
	Time   time.Time
}

// Correction says when a commit really reached its branch, where its date would mislead after a restart.
type Correction struct {
	Dated
	// Rewritten is true if the commit replaced the branch's history. The commits before it then never become due.
	Rewritten bool
}

// Timeline says what a branch's tip was a while ago. Whoever commits chooses a commit's date, so a commit counts from
// when it was first seen. Only those that were there at the start count from their dates.
type Timeline struct {
	// due is zero while no commit is old enough.
	due git.Hash
	// waiting are the later commits with their arrivals, oldest first.
	waiting []Dated
}

// Due returns the commit to follow, or the zero hash if there is none yet.
func (t Timeline) Due() git.Hash { return t.due }

// NextDue returns when another commit becomes due, or the zero time if none is waiting.
func (t Timeline) NextDue(delay time.Duration) time.Time {
	if len(t.waiting) == 0 {
		return time.Time{}
	}
	return t.waiting[0].Time.Add(delay)
}

// advance makes the commits due that had arrived by a time.
func (t Timeline) advance(cutoff time.Time) Timeline {
	for len(t.waiting) > 0 && !t.waiting[0].Time.After(cutoff) {
		t.due, t.waiting = t.waiting[0].Commit, t.waiting[1:]
	}
	return t
}

func (t Timeline) isEmpty() bool { return t.due.IsZero() && len(t.waiting) == 0 }

// indexOf returns how many of the waiting commits lead up to a commit, itself included.
func (t Timeline) indexOf(commit git.Hash) (kept int, known bool) {
	for i, waiting := range slices.Backward(t.waiting) {
		if waiting.Commit == commit {
			return i + 1, true
		}
	}
	return 0, commit == t.due
}

// startTimeline takes the branch's commits with their dates, newest first. No commit arrived before its parent, and
// none after its child or after now.
func startTimeline(commits []Dated, corrections []Correction, now time.Time) (_ Timeline, found []Correction) {
	corrected := map[git.Hash]Correction{}
	for _, correction := range corrections {
		corrected[correction.Commit] = correction
	}
	var arrivals []Dated
	next := now
	for _, commit := range commits {
		correction, isCorrected := corrected[commit.Commit]
		switch {
		case isCorrected:
			commit.Time = correction.Time
		case commit.Time.After(now):
			if commit.Time.After(now.Add(dateTolerance)) && len(found) < MaxCorrections {
				found = append(found, Correction{Dated: Dated{commit.Commit, next}})
			}
			commit.Time = next
		}
		next = commit.Time
		arrivals = append(arrivals, commit)
		if correction.Rewritten {
			break
		}
	}
	slices.Reverse(arrivals)
	for i := 1; i < len(arrivals); i++ {
		if arrivals[i].Time.Before(arrivals[i-1].Time) {
			arrivals[i].Time = arrivals[i-1].Time
		}
	}
	return Timeline{waiting: arrivals}, found
}

// extend takes the commits from a new tip back to the first that the timeline knows, or to the end if it knows none.
// A waiting commit that was taken off the branch never becomes due. The due one stays until another is.
func (t Timeline) extend(commits []Dated, now time.Time) (_ Timeline, found []Correction) {
	tip := Dated{commits[0].Commit, now}
	kept, known := t.indexOf(commits[len(commits)-1].Commit)
	t.waiting = slices.Clip(t.waiting[:kept])
	if !known {
		t.waiting = append(t.waiting, tip)
		return t, []Correction{{Dated: tip, Rewritten: true}}
	}
	added := commits[:len(commits)-1]
	if len(added) == 0 {
		return t, nil
	}
	t.waiting = append(t.waiting, tip)
	// The oldest new commit holds back all after it, so one correction is enough for dates that are too early.
	for i, commit := range added {
		isEarly := i == len(added)-1 && commit.Time.Before(now.Add(-dateTolerance))
		if isEarly || commit.Time.After(now.Add(dateTolerance)) {
			found = append(found, Correction{Dated: Dated{commit.Commit, now}})
		}
	}
	return t, found
}
