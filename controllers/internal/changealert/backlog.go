package changealert

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/backflow-hub/backflow/controllers/sink"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// These bound the memory that a dead sink takes. No sink's message has room for more changes.
const (
	maxListed  = 1000
	maxNotices = 3
)

// findings are the changes to send, oldest first.
type findings struct {
	// changes are the first of those that counts counts.
	changes []sink.Change
	counts  sink.Counts
	// notices say why changes may be missing. Further ones would tell the reader nothing new.
	notices []string
}

func (f *findings) isEmpty() bool { return f.counts.Total() == 0 && len(f.notices) == 0 }

func (f *findings) isFull() bool { return len(f.changes) == maxListed }

func (f *findings) addNotice(notice string) {
	if len(f.notices) < maxNotices && !slices.Contains(f.notices, notice) {
		f.notices = append(f.notices, notice)
	}
}

func (f *findings) add(later findings) {
	f.changes = append(f.changes, later.changes[:min(len(later.changes), maxListed-len(f.changes))]...)
	f.counts.Created += later.counts.Created
	f.counts.Changed += later.counts.Changed
	f.counts.Deleted += later.counts.Deleted
	for _, notice := range later.notices {
		f.addNotice(notice)
	}
}

// digest returns an alert's message. The page's address may be empty.
func (f *findings) digest(alert types.NamespacedName, uiURL string) sink.Digest {
	digest := sink.Digest{
		Namespace: alert.Namespace, Name: alert.Name, Counts: f.counts, Changes: f.changes, Notices: f.notices,
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, alert, f.counts, f.notices)
	for _, c := range f.changes {
		_, _ = fmt.Fprintln(hash, c.Commit, c.Target, c.Group, c.Kind, c.Namespace, c.Name)
	}
	digest.ID = hex.EncodeToString(hash.Sum(nil)[:8])
	if uiURL != "" && len(f.changes) > 0 {
		earliest := slices.MinFunc(f.changes, func(a, b sink.Change) int { return a.Time.Compare(b.Time) })
		since := url.Values{"since": {earliest.Time.Format(time.RFC3339)}}
		digest.URL = link.Absolute(uiURL, link.To(link.TimelinePath, since))
	}
	return digest
}

// backlog is what one sink has yet to take.
type backlog struct {
	findings
	// from has, for each branch that gave findings, the position from which they can be read again.
	from positions
	// first and last are when the hub found the first and the last of them.
	first, last time.Time
}

func (b *backlog) add(later backlog) {
	if later.isEmpty() {
		return
	}
	if b.isEmpty() {
		b.from, b.first = positions{}, later.first
	}
	b.findings.add(later.findings)
	b.last = later.last
	for id, at := range later.from {
		if _, hasEarlier := b.from[id]; !hasEarlier {
			b.from[id] = at
		}
	}
}
