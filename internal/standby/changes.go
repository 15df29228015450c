package standby

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
)

// changes is what a sync must look at to get from one snapshot to another. The keys are as the documents state them.
type changes struct {
	// compared has the new and changed documents, and some others that a comparison of those needs.
	compared map[manifest.ID]bool
	removed  []manifest.ID
}

// changesBetween takes the objects of two snapshots, and the namespaces that move.
func changesBetween(before, after []*objects.Object, move map[string]string) changes {
	texts := make(map[manifest.ID]string, len(before))
	for _, o := range before {
		texts[objects.Key(o.ID)] = o.Text
	}
	c := changes{compared: map[manifest.ID]bool{}}
	for _, o := range after {
		key := objects.Key(o.ID)
		if text, existed := texts[key]; !existed || text != o.Text {
			c.compared[key] = true
		}
		delete(texts, key)
	}
	for key := range texts {
		c.removed = append(c.removed, key)
	}
	slices.SortFunc(c.removed, compareIDs)

	// A comparison refuses a folder that is empty, or that has nothing in a namespace that is to move.
	for from := range move {
		c.addAny(after, func(o *objects.Object) bool { return o.BelongsTo(from) })
	}
	if len(c.compared) == 0 {
		c.addAny(after, func(*objects.Object) bool { return true })
	}
	c.addCompanions(after)
	return c
}

// addAny adds one of the objects that fit, if there is any. It prefers one that needs no other.
func (c changes) addAny(all []*objects.Object, fits func(*objects.Object) bool) {
	at := slices.IndexFunc(all, func(o *objects.Object) bool { return fits(o) && groupOf(o.ID) == group{} })
	if at < 0 {
		at = slices.IndexFunc(all, fits)
	}
	if at >= 0 {
		c.compared[objects.Key(all[at].ID)] = true
	}
}

// addCompanions adds the documents that are planned together with one that is compared or removed. A release needs its
// objects, and an object only the files of its release.
func (c changes) addCompanions(all []*objects.Object) {
	changed, needed := map[group]bool{}, map[group]bool{}
	for _, key := range c.removed {
		changed[groupOf(key)] = true
	}
	for _, o := range all {
		if c.compared[objects.Key(o.ID)] {
			changed[groupOf(o.ID)], needed[releaseOf(o)] = true, true
		}
	}
	delete(changed, group{})
	delete(needed, group{})
	for _, o := range all {
		if g := groupOf(o.ID); changed[g] || needed[g] || len(changed) > 0 && changed[releaseOf(o)] {
			c.compared[objects.Key(o.ID)] = true
		}
	}
}

// group is some documents that are planned together: the files of the Helm releases with one name, or the claims and
// the volumes that they may return to. It is zero for any other document.
type group struct {
	release   string
	isStorage bool
}

func groupOf(id manifest.ID) group {
	switch kind := objects.KindOf(id); {
	case catalog.IsDerived(kind):
		return group{release: id.Name}
	case kind.String() == "Secret":
		if name, _, isHelms := helm.ParseSecretName(id.Name); isHelms {
			return group{release: name}
		}
	case kind.String() == "PersistentVolume", kind.String() == "PersistentVolumeClaim":
		return group{isStorage: true}
	}
	return group{}
}

// ownerPattern finds Helm's annotation in the text, since to decode every document would cost too much. A false match
// only adds documents.
var ownerPattern = regexp.MustCompile(`meta\.helm\.sh/release-name["']?: *["']?([a-z0-9.-]+)`)

// releaseOf returns the group of the release that an object belongs to.
func releaseOf(o *objects.Object) group {
	if match := ownerPattern.FindStringSubmatch(o.Text); match != nil {
		return group{release: match[1]}
	}
	return group{}
}

func compareIDs(a, b manifest.ID) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
}
