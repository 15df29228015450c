// Package rewrite changes a folder's objects where clusters differ, before they are compared with a cluster.
//
// A Map renames storage classes, ingress classes, image registries and hosts. Patches are Kustomize's, and come after
// the Map, so they have the last word. Both are plain values: nothing here reads a file or the network.
package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/phrase"
)

// Rules say what to rewrite. The zero value changes nothing.
type Rules struct {
	Map     Map
	Patches []Patch
}

// Check returns an error if an entry of the map, or a patch, is malformed.
func (r Rules) Check() error {
	_, err := r.compile()
	return err
}

// Apply rewrites a folder from objects.Load. It comes before the folder's namespaces are moved, so a patch names an
// object as Git does. The notes say what matched nothing, each as a sentence without its full stop.
func (r Rules) Apply(f *objects.Folder) (notes []string, _ error) {
	w, err := r.compile()
	if err != nil || w.isEmpty() {
		return nil, err
	}
	err = f.RewriteObjects(func(o *objects.Object, content manifest.Map) (manifest.Map, error) {
		return w.rewrite(content, o.Sensitive)
	})
	if err != nil {
		return nil, err
	}
	var recording sync.Mutex
	f.Rewrite = func(doc manifest.Map) (manifest.Map, error) {
		recording.Lock()
		defer recording.Unlock()
		return w.rewriteCopy(doc)
	}
	return w.notes(), nil
}

// rewriter is the rules, checked, with a record of what each has matched.
type rewriter struct {
	mapper  *mapper
	patches []*patcher
}

func (r Rules) compile() (rewriter, error) {
	m, err := newMapper(r.Map)
	if err != nil {
		return rewriter{}, err
	}
	w := rewriter{mapper: m}
	for i, patch := range r.Patches {
		if patch.Source == "" {
			patch.Source = fmt.Sprintf("patches[%d]", i)
		}
		patchers, err := newPatchers(patch)
		if err != nil {
			return rewriter{}, fmt.Errorf("%s: %w", patch.Source, err)
		}
		w.patches = append(w.patches, patchers...)
	}
	return w, nil
}

func (w rewriter) isEmpty() bool { return len(w.mapper.entries) == 0 && len(w.patches) == 0 }

func (w rewriter) rewriteCopy(doc manifest.Map) (manifest.Map, error) {
	id, _ := manifest.Identify(doc)
	return w.rewrite(runtime.DeepCopyJSON(doc), catalog.Sensitive().HasKind(objects.KindOf(id)))
}

// rewrite does not change its argument. It returns nil for a document that a patch deletes.
func (w rewriter) rewrite(doc manifest.Map, sensitive bool) (_ manifest.Map, err error) {
	if isHelmDocument(doc) {
		return doc, nil
	}
	if len(w.mapper.entries) > 0 {
		doc = runtime.DeepCopyJSON(doc)
		w.mapper.rewrite(doc)
	}
	for _, p := range w.patches {
		if doc, err = p.apply(doc, sensitive); err != nil || doc == nil {
			return nil, err
		}
	}
	return doc, nil
}

// isHelmDocument reports whether a document stands for a Helm release. Helm must get that back as it wrote it.
func isHelmDocument(doc manifest.Map) bool {
	id, _ := manifest.Identify(doc)
	return catalog.IsDerived(objects.KindOf(id)) || id.Kind == "Secret" && doc["type"] == helm.SecretType
}

func (w rewriter) notes() (notes []string) {
	for _, e := range w.mapper.entries {
		if !e.matched {
			notes = append(notes, fmt.Sprintf("The map %s matches nothing", e))
		}
	}
	if unread := slices.Sorted(maps.Keys(w.mapper.unreadImages)); len(unread) > 0 {
		notes = append(notes, "No registry is mapped in "+phrase.Abridge(unread, 3)+
			", where the name of an image has a variable or is not valid")
	}
	for _, p := range w.patches {
		if !p.matched {
			notes = append(notes, fmt.Sprintf("The patch at %s matches nothing: it is for %s", p.source, p.selector))
		}
	}
	return notes
}
