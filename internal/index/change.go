package index

import (
	"slices"
	"time"

	"github.com/backflow-hub/backflow/engine/git"
	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/internal/actor"
)

// Change is what one commit did to one object. Its text is as Git has it, and is not escaped.
type Change struct {
	// Key is the same in every index that has the change, and no other change has it.
	Key string
	// Locator has the commit, the action, the object's ID and its place. A history.Rereader takes it, and gives the
	// object's two versions.
	history.Locator
	Folder Folder
	// Area is the position, in the filter's Areas, of one that shows the change. One with All is preferred.
	Area int
	// Cluster is that area's, or else the one that the commits name. It is empty if nothing tells it.
	Cluster string
	// Time is when the change happened, which may be long before its push.
	Time time.Time
	// Author is the commit's.
	Author git.Person
	Actor  actor.Kind
	// Tool has the field managers, with commas between them. If there are several, it is empty unless SeesCommit.
	Tool string
	// Summary says what changed, such as "api: image 1.0 → 1.1". It has no sensitive value.
	Summary string
	// SeesCommit is true if the areas cover all that the commit touched. Message is empty unless they do.
	SeesCommit bool
	Message    string

	// containers are those whose image the change set.
	containers []string
}

// anyContainer stands for all the containers of a new object.
const anyContainer = "*"

// SetsImage reports whether the change gave a container or an init container its image, or created its object. For
// a Helm release, it reports whether the change set the chart version.
func (c Change) SetsImage(container string) bool {
	return slices.Contains(c.containers, container) || slices.Contains(c.containers, anyContainer)
}
