package undo

import (
	"fmt"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// chain is all that the commits did to one object, newest first. It is not empty.
type chain []edit

// reference is the version that the cluster is compared with first. Its identity is the object's.
func (c chain) reference() *objects.Object { return c[0].latest() }

func (c chain) id() manifest.ID { return c.reference().ID }

func (c chain) oldest() edit { return c[len(c)-1] }

// chains groups the edits by object, in the order of their newest.
func (c *Changes) chains() (chains []chain, _ error) {
	positions := map[manifest.ID]int{}
	for _, e := range c.edits {
		key := objects.Key(e.latest().ID)
		at, found := positions[key]
		if !found {
			at = len(chains)
			positions[key] = at
			chains = append(chains, nil)
		} else if other := chains[at].oldest(); other.commit == e.commit {
			return nil, fmt.Errorf("%.7s changes %s in both %s and %s; name the folder of one cluster with --path",
				e.commit.Hash, key, other.latest().Place(), e.latest().Place())
		}
		chains[at] = append(chains[at], e)
	}
	return chains, nil
}

// alignWithReference gives all versions the namespace that the comparison gave the reference. One sensitive version
// makes the reference so, whose place the others' values may take.
func (c chain) alignWithReference() {
	reference := c.reference()
	for _, e := range c {
		for _, version := range appendVersion(appendVersion(nil, e.before), e.after) {
			version.SetNamespace(reference.ID.Namespace)
			reference.Sensitive = reference.Sensitive || version.Sensitive
		}
	}
}

// cutAtOtherVersion splits off the edits from the first that has another API version, since only the API server can
// convert between versions.
func (c chain) cutAtOtherVersion() (same, others chain) {
	at := slices.IndexFunc(c, func(e edit) bool {
		return e.latest().ID.Version != c.id().Version || e.hasBefore() && e.before.ID.Version != c.id().Version
	})
	if at < 0 {
		return c, nil
	}
	return c[:at], c[at:]
}
