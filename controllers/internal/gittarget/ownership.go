package gittarget

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/index"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/remote"
)

// eligibility says whether a target can own its folder, and so keep other targets out of it.
type eligibility uint8

const (
	// ineligible targets have never written, and cannot write now.
	ineligible eligibility = iota
	// undecided targets have credentials that are being tried for the first time.
	undecided
	eligible
)

// candidate is a target that wants a folder. Only candidates for branches of the same name are compared.
type candidate struct {
	target     types.NamespacedName
	repository repositoryName
	// dir starts and ends with a slash.
	dir         string
	shared      sharedFolder
	eligibility eligibility
	// hasWritten is true if the target has ever written.
	hasWritten bool
	age        age
}

func newCandidate(target *api.GitTarget, provider *api.GitProvider, arrival uint64) *candidate {
	return &candidate{
		target:      client.ObjectKeyFromObject(target),
		repository:  repositoryNameOf(provider),
		dir:         dirOf(target),
		shared:      sharedFolderOf(target),
		eligibility: eligibilityOf(target, provider),
		hasWritten:  target.Status.LastCommit != "",
		age:         newAge(target, arrival),
	}
}

func dirOf(target *api.GitTarget) string {
	return strings.TrimSuffix(path.Clean("/"+target.Spec.Path), "/") + "/"
}

// sharedFolder is a folder that several targets of one FleetMirror may write. That is safe if something applies the
// folder, because each target then writes only hand edits. It is zero for a target that needs its folder to itself.
type sharedFolder struct {
	fleetMirror string
	// provider has the namespace. Anyone can write an owner reference, so that alone must open no folder to others.
	provider types.NamespacedName
	dir      string
}

func sharedFolderOf(target *api.GitTarget) sharedFolder {
	fleetMirror := index.FleetMirrorOf(target)
	if fleetMirror == "" || target.Spec.AppliedBy == "" {
		return sharedFolder{}
	}
	return sharedFolder{fleetMirror: fleetMirror, provider: index.GitProviderOf(target), dir: dirOf(target)}
}

func (f sharedFolder) isSharedWith(other sharedFolder) bool { return f.fleetMirror != "" && f == other }

func eligibilityOf(target *api.GitTarget, provider *api.GitProvider) eligibility {
	switch {
	case target.Spec.Suspend && target.Status.LastCommit == "":
		return ineligible
	case hasWorkingCredentials(target, provider):
		return eligible
	case status.Get(provider, meta.ReadyCondition).Reason == meta.ProgressingReason:
		return undecided
	}
	return ineligible
}

// overlaps reports whether two candidates want the same folder, or one wants a folder inside the other's.
// Two that may share their folder do not overlap.
func (c *candidate) overlaps(other *candidate) bool {
	nested := strings.HasPrefix(c.dir, other.dir) || strings.HasPrefix(other.dir, c.dir)
	return nested && !c.shared.isSharedWith(other.shared) && c.repository.equal(other.repository)
}

func compareAge(a, b *candidate) int { return a.age.compare(b.age) }

// conflict is what keeps a candidate out of its folder. It is zero if nothing does.
type conflict struct {
	// owner is an older candidate that owns an overlapping folder.
	owner *candidate
	// waitsFor is an older candidate that may turn out to own one.
	waitsFor *candidate
}

// findConflicts gives each folder one owner, in one pass from the oldest candidate to the newest.
// A candidate that has lost its folder keeps no other out.
func findConflicts(candidates []*candidate) map[types.NamespacedName]conflict {
	conflicts := make(map[types.NamespacedName]conflict, len(candidates))
	var owners, possibleOwners []*candidate
	for _, current := range slices.SortedFunc(slices.Values(candidates), compareAge) {
		found := conflict{owner: firstOverlap(current, owners)}
		// A target that has written goes on until the older one is known to work.
		if found.owner == nil && !current.hasWritten {
			found.waitsFor = firstOverlap(current, possibleOwners)
		}
		conflicts[current.target] = found

		if found.owner != nil || current.eligibility == ineligible {
			continue
		}
		if found.waitsFor != nil || current.eligibility == undecided {
			possibleOwners = append(possibleOwners, current)
		} else {
			owners = append(owners, current)
		}
	}
	return conflicts
}

func firstOverlap(current *candidate, others []*candidate) *candidate {
	i := slices.IndexFunc(others, current.overlaps)
	if i < 0 {
		return nil
	}
	return others[i]
}

// repositoryName is a repository's host and path. It is zero for a URL that does not parse.
type repositoryName struct {
	withPort, withoutPort string
	overSSH               bool
}

var portPattern = regexp.MustCompile(`:\d+/`)

func repositoryNameOf(provider *api.GitProvider) repositoryName {
	url, err := remote.ParseURL(provider.Spec.URL)
	if err != nil {
		return repositoryName{}
	}
	name := url.Repository()
	return repositoryName{withPort: name, withoutPort: portPattern.ReplaceAllString(name, "/"), overSSH: url.IsSSH()}
}

// SameRepository reports whether two GitProviders lead to one repository.
func SameRepository(a, b *api.GitProvider) bool {
	return repositoryNameOf(a).equal(repositoryNameOf(b))
}

func (n repositoryName) equal(other repositoryName) bool {
	if n.overSSH != other.overSSH {
		// One server has a different port for each protocol.
		return n.withoutPort == other.withoutPort
	}
	return n.withPort != "" && n.withPort == other.withPort
}
