package watch

import "github.com/backflow-hub/backflow/internal/helm"

// ReleaseSink is a Sink that is also told how the operations on the selected Helm releases go.
type ReleaseSink interface {
	// Release is called when a release's newest revision or its status changes, after the changes of the release's
	// documents. After a snapshot, it is called for each release whose state may be news.
	Release(ReleaseState)
}

// ReleaseState is the state of a release's newest revision.
type ReleaseState struct {
	Namespace, Name string
	// Status is empty if no revision is left.
	Status   string
	Revision int
	// Parts is nil if no revision is left, or its record cannot be read.
	Parts *helm.Parts
	// Cause is the change of the Secret. It is nil if the state was found in a snapshot.
	Cause *Change
}
