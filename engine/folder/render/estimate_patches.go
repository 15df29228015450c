package render

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// parse returns the documents of a patch or a configuration. It leaves
// those that cannot be read for Kustomize to report.
func (e *estimator) parse(text string) []any {
	docs, known := e.parsed[text]
	if known {
		for _, doc := range docs {
			e.add(reading, sizeOf(doc).cost())
		}
		return docs
	}
	for part := range until(e, manifest.Split(text)) {
		// An inline patch is a string in its kustomization, so nothing has checked it yet.
		if manifest.CheckAliases(part) != nil {
			e.add(reading, MaxWork)
			break
		}
		var doc any
		if yaml.Unmarshal([]byte(part), &doc) == nil && doc != nil {
			docs = append(docs, doc)
			e.add(reading, sizeOf(doc).cost())
		}
	}
	e.parsed[text] = docs
	return docs
}

// selected returns the objects that a kind and a name, which may be patterns, could mean.
// Objects are known here by their first names, to which a build adds prefixes and suffixes.
func (a *accumulated) selected(kind, name string) (found []*object) {
	anyKind, anyName := isPattern(kind), isPattern(name)
	var ofKind []*object
	for _, o := range a.objects {
		if anyKind || o.kind == kind {
			ofKind = append(ofKind, o)
		}
	}
	for _, o := range ofKind {
		if anyName || strings.Contains(name, o.name) {
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		// A patch may have renamed it.
		return ofKind
	}
	return found
}

func isPattern(text string) bool { return text == "" || strings.ContainsAny(text, `*+?|[({\^$`) }

func (e *estimator) patch(dir string, k *types.Kustomization, a *accumulated) {
	for entry := range until(e, k.PatchesStrategicMerge) { //nolint:staticcheck // People still write the old field.
		text := string(entry)
		if !isInline(entry) {
			text = e.read(dir, text)
		}
		for doc := range until(e, e.parse(text)) {
			e.mergePatch(a, doc, nil)
			e.add(patching, a.allPairsCost()/2)
		}
	}
	for p := range until(e, slices.Concat(k.Patches, k.PatchesJson6902)) { //nolint:staticcheck // As above.
		for doc := range until(e, e.parse(p.Patch+e.read(dir, p.Path))) {
			if operations, isJSON := doc.([]any); isJSON {
				e.jsonPatch(a, operations, p.Target)
			} else {
				e.mergePatch(a, doc, p.Target)
			}
		}
	}
}

func (e *estimator) mergePatch(a *accumulated, doc any, target *types.Selector) {
	body, _ := doc.(manifest.Map)
	for patch := range until(e, objectsIn(body)) {
		e.add(patching, entryCost+a.searchCost())
		if target != nil {
			patch.kind, patch.name = target.Kind, target.Name
			// With a target, Kustomize gathers all objects anew.
			e.add(patching, a.allPairsCost()/2)
		}
		for _, o := range a.selected(patch.kind, patch.name) {
			o.size = o.size.plus(patch.size)
			e.add(patching, editCost+o.whole().cost()+patch.size.cost())
		}
	}
}

func (e *estimator) jsonPatch(a *accumulated, operations []any, target *types.Selector) {
	if target == nil {
		return
	}
	e.add(patching, entryCost+a.searchCost())
	added := sizeOf(operations)
	for o := range until(e, a.selected(target.Kind, target.Name)) {
		o.size = o.size.plus(added)
		for operation := range until(e, operations) {
			fields, _ := operation.(manifest.Map)
			from, copies := fields["from"].(string)
			to, _ := fields["path"].(string)
			if copies {
				// A move counts as a copy, since a later copy may take the value from its new place.
				value := o.valueAt(pointerSteps(from))
				e.copyInto(o, copied{pointerSteps(to), value})
			}
		}
		// The object goes to JSON and back.
		e.add(patching, editCost+2*o.size.cost())
		e.add(copying, 2*(o.whole().cost()-o.size.cost()))
	}
}

func (e *estimator) replace(dir string, k *types.Kustomization, a *accumulated) {
	for field := range until(e, k.Replacements) {
		replacements := []types.Replacement{field.Replacement}
		if field.Path != "" {
			replacements = e.readReplacements(path.Join(dir, field.Path))
		}
		for r := range until(e, replacements) {
			e.replacement(a, r)
		}
	}
}

// readReplacements reads a file with one replacement, or a list of them.
func (e *estimator) readReplacements(name string) (list []types.Replacement) {
	text := e.read(".", name)
	docs := e.parse(text)
	if len(docs) == 0 || e.stopped() {
		return nil
	}
	var into any = &list
	if _, isList := docs[0].([]any); !isList {
		list = make([]types.Replacement, 1)
		into = &list[0]
	}
	if yaml.Unmarshal([]byte(text), into) != nil {
		return nil
	}
	return list
}

func (e *estimator) replacement(a *accumulated, r types.Replacement) {
	e.add(replacing, entryCost+a.searchCost())
	var value size
	if r.SourceValue != nil {
		value = sizeOf(*r.SourceValue)
	} else if r.Source != nil {
		value = a.valueAt(r.Source.Kind, r.Source.Name, fieldSteps(r.Source.FieldPath))
	}
	for target := range until(e, r.Targets) {
		if target == nil || target.Select == nil {
			continue
		}
		e.add(replacing, entryCost+Work(3+len(target.Reject))*a.searchCost())
		paths := target.FieldPaths
		if len(paths) == 0 {
			paths = []string{types.DefaultReplacementFieldPath}
		}
		for o := range until(e, a.selected(target.Select.Kind, target.Select.Name)) {
			for fieldPath := range until(e, paths) {
				c := copied{fieldSteps(fieldPath), value}
				if strings.Contains(fieldPath, "*") {
					c.size = value.times(max(1, o.size.listItems))
				}
				if target.Options != nil && target.Options.Delimiter != "" {
					// The value joins the text that is there.
					c.size = c.size.plus(o.copiedAt(c.steps))
				}
				e.copyInto(o, c)
			}
		}
	}
}

// copied is a value that was copied into an object. Which part of its source it is, only the
// build can tell, so it counts as all of that, but for earlier copies to other fields.
type copied struct {
	// steps lead to its place. A step into a list is anyItem.
	steps []string
	size  size
}

const anyItem = "*"

var itemStep = regexp.MustCompile(`^(\d+|-|\[.*=.*\])$`)

func fieldSteps(fieldPath string) []string {
	if fieldPath == "" {
		fieldPath = types.DefaultReplacementFieldPath
	}
	return withAnyItem(utils.SmarterPathSplitter(fieldPath, "."))
}

func pointerSteps(pointer string) []string { return withAnyItem(strings.Split(pointer, "/")[1:]) }

func withAnyItem(steps []string) []string {
	for i, step := range steps {
		if itemStep.MatchString(step) {
			steps[i] = anyItem
		}
	}
	return steps
}

func (e *estimator) copyInto(o *object, c copied) {
	o.copies = append(o.copies, c)
	e.add(replacing, editCost+Work(len(o.copies))*matchCost)
	e.add(copying, c.size.cost()/copyDiscount)
}

// copyDiscount allows for most copies being one short value, and not their whole source.
const copyDiscount = 4

// whole is the object's size with the copies.
func (o *object) whole() size { return o.size.plus(o.copiedAt(nil).times(1.0 / copyDiscount)) }

// valueAt bounds the size of one of the object's fields.
func (o *object) valueAt(steps []string) size { return o.size.plus(o.copiedAt(steps)) }

// copiedAt bounds how much of a field came by copies: all those to places
// inside it, and the largest of those to itself or a field around it.
func (o *object) copiedAt(steps []string) size {
	var inside, around size
	for _, c := range o.copies {
		shared := min(len(steps), len(c.steps))
		switch {
		case !slices.Equal(steps[:shared], c.steps[:shared]):
		case len(c.steps) > len(steps):
			inside = inside.plus(c.size)
		default:
			around = larger(around, c.size)
		}
	}
	return inside.plus(around)
}

// valueAt bounds the size of a field of the object that a kind and a name mean.
func (a *accumulated) valueAt(kind, name string, steps []string) (value size) {
	for _, o := range a.selected(kind, name) {
		value = larger(value, o.valueAt(steps))
	}
	return value
}
