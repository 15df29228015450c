package helm

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

var errUnknownStatus = errors.New("its status label is none of Helm's")

// Object derives the HelmRelease. The status of the decisive revision says what that is:
//
//   - Deployed or failed: the object has content, and Derived has its record. If the Secret is damaged or exceeds a
//     limit, the object has an Err instead.
//   - Uninstalled, which helm uninstall --keep-history leaves: the object is Deleting.
//   - Superseded or uninstalling, or there is no decisive revision: the object IsUndecided. Helm passes through these
//     states on its way to one of the others.
func (h *History) Object() *manifest.Object {
	t := new(catalog.HelmRelease())
	s := cmp.Or(h.Decisive, h.Latest)
	switch {
	case s.InProgress() || s.Status == Superseded:
		return manifest.NewDerived(t, s.Name, nil, manifest.Derived{Secret: s.Metadata, Undecided: true})
	case s.Status == Uninstalled:
		obj := manifest.NewDerived(t, s.Name, nil, manifest.Derived{Secret: s.Metadata})
		obj.Deleting = true
		return obj
	}
	obj, err := s.derive(t)
	if err != nil {
		err = fmt.Errorf("the Secret %s: %w", s.Metadata.Name, err)
		return manifest.NewUnreadableDerived(t, s.Name, s.Metadata, err)
	}
	return obj
}

// derive returns all three objects of a revision or none, so that a folder never has them at different revisions.
func (s *Secret) derive(t *catalog.Type) (*manifest.Object, error) {
	if s.Status != Deployed && s.Status != Failed {
		return nil, errUnknownStatus
	}
	record, encoded, err := s.decode()
	if err != nil {
		return nil, err
	}
	// A backup tool may have copied the Secret from another namespace.
	record.Namespace = s.Namespace
	doc, err := Document(record)
	if err != nil {
		return nil, err
	}
	from := manifest.Derived{Secret: s.Metadata}
	all := from
	all.Record = manifest.NewDerived(new(catalog.HelmReleaseRecord()), s.Name, recordDocument(record, encoded), from)
	all.WithoutValues = manifest.NewDerived(t, s.Name, DocumentWithoutValues(record), from)
	obj := manifest.NewDerived(t, s.Name, doc, all)
	return obj, cmp.Or(obj.Err, all.Record.Err)
}
