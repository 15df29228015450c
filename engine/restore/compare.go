package restore

import (
	"errors"
	"reflect"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// State is how an object differs.
type State string

// The states. Missing is what only the folder has, and Extra what it lacks.
const (
	Changed State = "changed"
	Missing State = "missing"
	Extra   State = "extra"
)

// Difference is one object that is not the same on both sides.
type Difference struct {
	ID    manifest.ID
	State State

	// ours is the folder's side, and theirs the other, spelled alike wherever they agree.
	ours, theirs manifest.Map
	sensitive    bool
	object       *object
	live         *live
}

// Sides returns the folder's YAML and the other side's. One is empty for what that side lacks.
func (d *Difference) Sides(showSecrets bool) (ours, theirs string) {
	a, b := d.ours, d.theirs
	if d.sensitive && !showSecrets {
		a, b = seal.Mask(a, b)
	}
	if a != nil {
		ours = manifest.Encode(a)
	}
	if b != nil {
		theirs = manifest.Encode(b)
	}
	return ours, theirs
}

func missing(o *object) *Difference {
	return &Difference{ID: o.id, State: Missing, ours: o.readable(nil), sensitive: o.sensitive, object: o}
}

// readable takes the values that could not be decrypted for those of another version.
func (o *object) readable(other manifest.Map) manifest.Map {
	if o.locked == nil {
		return o.content
	}
	return seal.Unknown(o.content, other)
}

// changed returns nil if the two sides would give the same object.
func changed(o *object, theirs manifest.Map, schema *manifest.Schema) *Difference {
	ours := o.readable(theirs)
	if reflect.DeepEqual(ours, theirs) || manifest.Difference(ours, theirs, schema) == "" {
		return nil
	}
	return &Difference{ID: o.id, State: Changed, ours: ours, theirs: manifest.Update(ours, theirs, schema), sensitive: o.sensitive, object: o}
}

// Against compares two folders. What only the other has is Extra.
func (f *Folder) Against(other *Folder, scope Scope) (*Comparison, error) {
	// The scope must fit one of the two.
	_, err := scope.narrow(f.objects, f.path)
	_, otherErr := scope.narrow(other.objects, other.path)
	if err != nil && otherErr != nil {
		return nil, err
	}
	spreadSensitivity(slices.Concat(f.objects, other.objects))
	ours, theirs := scope.filter(f.objects), scope.filter(other.objects)
	if err := errors.Join(checkUnique(ours), checkUnique(theirs)); err != nil {
		return nil, err
	}
	c, unmatched := &Comparison{}, map[manifest.ID]*object{}
	for _, o := range theirs {
		unmatched[key(o.id)] = o
	}
	for _, o := range ours {
		counterpart := unmatched[key(o.id)]
		if delete(unmatched, key(o.id)); counterpart == nil {
			c.note(o, missing(o))
			continue
		}
		theirs := counterpart.readable(o.content)
		if o.locked == nil {
			o.locked = counterpart.locked
		}
		c.note(o, changed(o, theirs, nil))
	}
	for _, o := range unmatched {
		c.Differences = append(c.Differences, &Difference{ID: o.id, State: Extra, theirs: o.readable(nil), sensitive: o.sensitive})
	}
	c.sort()
	return c, nil
}
