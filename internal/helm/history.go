package helm

import "k8s.io/apimachinery/pkg/types"

// History is what matters of a release's Secrets. Its size does not depend on how many there are.
type History struct {
	// Latest has the highest revision.
	Latest *Secret
	// Decisive has the highest revision that is not pending, and is nil if all are. Object derives the release from it.
	Decisive *Secret
	// Count is how many Secrets were added.
	Count int
}

// Add takes one more of the release's Secrets, in any order. A Secret replaces an earlier state of itself.
func (h *History) Add(s *Secret) {
	h.Count++
	if h.Latest == nil || s.Number >= h.Latest.Number {
		h.Latest = s
	}
	if !s.Status.IsPending() && (h.Decisive == nil || s.Number >= h.Decisive.Number) {
		h.Decisive = s
	}
}

// WithoutRecords returns a history that takes little memory, and whose Secrets cannot be decoded.
func (h *History) WithoutRecords() History {
	return History{Latest: h.Latest.withoutRecord(), Decisive: h.Decisive.withoutRecord(), Count: h.Count}
}

// Histories are by the namespace and name of the release.
type Histories map[types.NamespacedName]*History

// Add gives a Secret to the history of its release. It passes over nil, so it takes any result of ReadSecret.
func (hs Histories) Add(s *Secret) {
	if s == nil {
		return
	}
	key := types.NamespacedName{Namespace: s.Namespace, Name: s.Name}
	if hs[key] == nil {
		hs[key] = &History{}
	}
	hs[key].Add(s)
}
