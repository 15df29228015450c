package engine

import "github.com/backflow-hub/backflow/engine/internal/proposal"

// PullRequestStatus is how a mirror's pull requests are doing.
type PullRequestStatus = proposal.Status

// PullRequest is one of them.
type PullRequest = proposal.Request

// openProposer adds the mirror to its branch's keeper, if there is one.
func (m *Mirror) openProposer(spec Spec) {
	if m.branch.keeper == nil {
		return
	}
	m.proposer = m.branch.keeper.Open(proposal.Options{
		Namespace:   m.key.Namespace,
		Name:        m.key.Name,
		Fleet:       m.place.Fleet,
		Cluster:     m.place.Cluster,
		Path:        m.place.Path,
		Config:      spec.folderConfig(m),
		PullRequest: spec.PullRequest,
		Notify:      m.notify,
	})
}
