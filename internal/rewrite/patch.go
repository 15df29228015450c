package rewrite

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// maxObjectSize is how many bytes of JSON a copy operation may make of an object, since each can double it. An API
// server accepts no more.
const maxObjectSize = 3 << 20

// Patch is an entry of a kustomization's patches.
type Patch struct {
	// Source says where the patch is from, for messages. It may be empty.
	Source string
	// Text is a strategic merge patch, or a JSON 6902 patch, in YAML or JSON.
	Text string
	// Target may be nil for a strategic merge patch, which is then for the object that it names.
	Target *Target
	// AllowNameChange and AllowKindChange are Kustomize's options for a strategic merge patch.
	AllowNameChange, AllowKindChange bool
}

var errNoPatch = errors.New("the patch is neither an object nor a list of operations")

// loadSchemas fills the library's globals, so that patches can be applied side by side.
var loadSchemas = sync.OnceFunc(func() { openapi.Schema() })

// patcher applies one patch. It has either a strategic merge patch or operations.
type patcher struct {
	source     string
	selector   *selector
	merge      *resource.Resource
	operations []operation
	matched    bool
}

// newPatchers returns a patcher for each document of a patch. Its errors quote no value, which may be a secret.
func newPatchers(patch Patch) ([]*patcher, error) {
	docs, err := decodeDocuments("its text", patch.Text)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return nil, errors.New("the patch is empty")
	case len(docs) > 1 && patch.Target != nil:
		return nil, errors.New("a patch with a target must be one document")
	}
	var patchers []*patcher
	for _, doc := range docs {
		p := &patcher{source: patch.Source}
		switch value := doc.value.(type) {
		case manifest.Map:
			err = p.setMergePatch(value, patch)
		case []any:
			err = p.setOperations(value, patch.Target)
		default:
			err = errNoPatch
		}
		if err != nil {
			return nil, err
		}
		patchers = append(patchers, p)
	}
	return patchers, nil
}

func (p *patcher) setMergePatch(doc manifest.Map, patch Patch) error {
	id, complete := manifest.Identify(doc)
	var err error
	switch {
	case patch.Target != nil:
		p.selector, err = newSelector(*patch.Target)
	case complete:
		p.selector, err = newSelector(targetOf(id))
	default:
		err = errors.New("a patch without a target needs an apiVersion, a kind and a metadata.name")
	}
	if err != nil {
		return err
	}
	if p.merge, err = toResource(doc); err != nil {
		return err
	}
	if patch.AllowNameChange {
		p.merge.AllowNameChange()
	}
	if patch.AllowKindChange {
		p.merge.AllowKindChange()
	}
	return nil
}

// apply does not change its argument, and returns it if the patch is for other objects. It returns nil for a document
// that the patch deletes.
func (p *patcher) apply(doc manifest.Map, sensitive bool) (_ manifest.Map, err error) {
	if !p.selector.matches(doc) {
		return doc, nil
	}
	p.matched = true
	defer func() {
		// The libraries panic on some malformed patches, and a panic's text may quote a value.
		if recover() != nil {
			err = fmt.Errorf("the patch at %s does not fit it", p.source)
		}
	}()
	loadSchemas()
	res, err := toResource(doc)
	if err != nil {
		return nil, err
	}
	if p.merge != nil {
		err = p.applyMergePatch(res, sensitive)
	} else {
		err = p.applyOperations(res)
	}
	if err != nil {
		return nil, fmt.Errorf("the patch at %s does not fit it: %w", p.source, err)
	}
	if res.IsNilOrEmpty() {
		return nil, nil
	}
	return fromResource(res)
}

// applyMergePatch does for one object what Kustomize's patch transformer does.
func (p *patcher) applyMergePatch(res *resource.Resource, sensitive bool) error {
	patch := p.merge.DeepCopy()
	kind := patch.GetKind()
	patch.SetGvk(res.GetGvk())
	if kind != "" {
		patch.SetKind(kind)
	}
	err := res.ApplySmPatch(patch)
	switch {
	case err == nil:
		return nil
	case sensitive:
		return errors.New("the cause is left out, since it may quote a value")
	}
	// The lines after the first quote the patch, which may be meant for a Secret too.
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return errors.New(strings.TrimSuffix(cause, ": node contents:"))
}

// applyOperations takes one operation at a time, to name the one that fails and to limit the size.
func (p *patcher) applyOperations(res *resource.Resource) error {
	for i, op := range p.operations {
		// The library's errors quote values.
		if res.ApplyFilter(patchjson6902.Filter{Patch: op.patch}) != nil {
			return fmt.Errorf("operation %d, %s %s, fails; %s", i+1, op.name, op.path, op.likelyCause())
		}
		if op.name != "copy" {
			continue
		}
		if data, err := res.MarshalJSON(); err != nil || len(data) > maxObjectSize {
			return fmt.Errorf("operation %d makes it larger than %d MiB", i+1, maxObjectSize>>20)
		}
	}
	return nil
}

func toResource(doc manifest.Map) (*resource.Resource, error) {
	node, err := kyaml.Parse(manifest.Encode(doc))
	if err != nil {
		return nil, errors.New("it is not YAML that Kustomize can read")
	}
	return &resource.Resource{RNode: *node}, nil
}

func fromResource(res *resource.Resource) (manifest.Map, error) {
	var doc manifest.Map
	data, err := res.MarshalJSON()
	if err != nil || json.Unmarshal(data, &doc) != nil {
		return nil, errors.New("with the patch, it is no object")
	}
	for _, key := range resource.BuildAnnotations {
		unstructured.RemoveNestedField(doc, "metadata", "annotations", key)
	}
	return doc, nil
}
