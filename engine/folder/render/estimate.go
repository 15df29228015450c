package render

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// estimator goes through a build as Kustomize would, but keeps only the kind, name and
// size of each object. Each of its steps costs far less than the work that it counts,
// and it stops at MaxWork, so the estimate is quick whatever the files hold.
type estimator struct {
	tally
	fs *treeFS
	// open are the kustomizations that include the present one.
	open map[string]bool
	// parsed holds the documents of each patch or configuration, by its text.
	parsed map[string][]any
	// err is a fault that would stop the build at this point.
	err error
}

// object is what the estimate knows of one of a build's objects.
type object struct {
	kind, name string
	// size leaves out the copies.
	size   size
	copies []copied
}

// accumulated is what a kustomization has gathered so far.
type accumulated struct {
	objects []*object
	// renames is the most earlier names that an object has.
	renames int
	// fieldSpecs counts those beyond Kustomize's own.
	fieldSpecs float64
	vars       []types.Var
}

func (a *accumulated) count() Work { return Work(len(a.objects)) }

// searchCost is that of looking for an object by any name that it has had.
func (a *accumulated) searchCost() Work { return a.count() * matchCost * Work(1+a.renames) }

// allPairsCost is that of checking that no two objects have one identity.
func (a *accumulated) allPairsCost() Work { return a.count() * a.count() * compareCost }

// estimate screens all that a kustomization includes, and returns the work of its build.
// With an error, that is the work which was counted up to there.
func estimate(fs *treeFS, file string) (Work, error) {
	e := &estimator{fs: fs, open: map[string]bool{}, parsed: map[string][]any{},
		tally: tally{byCause: map[cause]Work{}, visits: map[string]int{}}}
	all := &accumulated{}
	e.visit(path.Dir(file), all)
	e.finish(all)
	if e.err == nil && e.exceeded() {
		e.err = e.refusal(file)
	}
	return min(e.total, MaxWork), e.err
}

func (e *estimator) stopped() bool { return e.err != nil || e.exceeded() }

// until yields the items of a list for as long as the estimate goes on.
func until[T any](e *estimator, list []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, item := range list {
			if e.stopped() || !yield(item) {
				return
			}
		}
	}
}

// visit counts the kustomization in a folder. A component gets what its parent has gathered.
func (e *estimator) visit(dir string, a *accumulated) {
	file, k := e.kustomizationIn(dir)
	if k == nil {
		return
	}
	if e.open[file] {
		e.err = fmt.Errorf("%s does not build: cycle detected", file)
		return
	}
	e.open[file] = true
	defer delete(e.open, file)
	e.visits[file]++
	e.add(visiting, visitCost)
	e.add(reading, 2*e.fs.screened[file].cost())

	for resource := range until(e, k.Resources) {
		name := path.Join(dir, resource)
		if e.fs.IsDir(name) {
			included := &accumulated{}
			e.visit(name, included)
			e.merge(a, included)
		} else {
			e.merge(a, e.readObjects(name))
		}
	}
	e.configure(dir, k, a)
	for g := range until(e, k.ConfigMapGenerator) {
		e.generate(dir, "ConfigMap", g.GeneratorArgs, k.GeneratorOptions, a)
	}
	for g := range until(e, k.SecretGenerator) {
		e.generate(dir, "Secret", g.GeneratorArgs, k.GeneratorOptions, a)
	}
	for component := range until(e, k.Components) {
		e.visit(path.Join(dir, component), a)
		e.add(comparing, a.allPairsCost()/2)
	}
	e.patch(dir, k, a)
	e.transform(dir, k, a)
	e.replace(dir, k, a)
	a.vars = append(a.vars, k.Vars...)                 //nolint:staticcheck // People still write the old field.
	e.add(replacing, Work(len(k.Vars))*a.searchCost()) //nolint:staticcheck // As above.
}

// kustomizationIn returns nil for a folder with none, which Kustomize then reports.
func (e *estimator) kustomizationIn(dir string) (file string, k *types.Kustomization) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		name = path.Join(dir, name)
		entry := e.fs.find(name)
		if entry == nil || e.fs.IsDir(name) || e.err != nil {
			continue
		}
		if !entry.IsFile() {
			e.err = fmt.Errorf("%s is a symlink, which is not followed; put the file itself there", name)
			continue
		}
		_, e.err = e.fs.text(name)
		file, k = name, e.fs.build.Kustomizations[name]
	}
	if e.err != nil {
		return "", nil
	}
	return file, k
}

// read returns a file as Kustomize gets it, and nothing for a folder or an empty path.
func (e *estimator) read(dir, reference string) (text string) {
	name := path.Join(dir, reference)
	if reference == "" || e.err != nil || e.fs.IsDir(name) {
		return ""
	}
	text, e.err = e.fs.text(name)
	e.add(reading, Work(len(text))*byteCost)
	return text
}

func (e *estimator) readObjects(name string) *accumulated {
	a := &accumulated{}
	docs, err := e.fs.documents(name)
	e.err = err
	for _, doc := range docs {
		e.add(reading, Work(len(doc.text))*byteCost)
		for _, o := range doc.objects {
			a.objects = append(a.objects, &o)
			e.add(reading, objectCost+2*o.size.cost())
		}
	}
	e.add(reading, entryCost)
	e.add(comparing, a.allPairsCost()/2)
	return a
}

// objectsIn returns the object that a document is, or those that it lists.
func objectsIn(doc manifest.Map) (objects []object) {
	for _, item := range manifest.Items(doc) {
		id, _ := manifest.Identify(item)
		objects = append(objects, object{kind: id.Kind, name: id.Name, size: sizeOf(item)})
	}
	return objects
}

// merge adds what a file or a base gives. Kustomize compares each object with all before it.
func (e *estimator) merge(a, more *accumulated) {
	e.add(comparing, more.count()*(a.count()+more.count()/2)*compareCost)
	e.add(configuring, Work(more.fieldSpecs*(a.fieldSpecs+more.fieldSpecs))*fieldSpecCost)
	e.add(replacing, Work(len(more.vars))*matchCost)
	a.objects, a.vars = append(a.objects, more.objects...), append(a.vars, more.vars...)
	a.renames, a.fieldSpecs = max(a.renames, more.renames), a.fieldSpecs+more.fieldSpecs
}

func (e *estimator) generate(dir, kind string, args types.GeneratorArgs, all *types.GeneratorOptions, a *accumulated) {
	keys, bytes := len(args.LiteralSources)+len(args.FileSources), 0
	for _, literal := range args.LiteralSources {
		bytes += len(literal)
	}
	for source := range until(e, args.FileSources) {
		bytes += len(e.read(dir, generatorFile(source)))
	}
	for source := range until(e, args.EnvSources) {
		text := e.read(dir, source)
		keys, bytes = keys+strings.Count(text, "\n"), bytes+len(text)
	}
	made := size{nodes: float64(2 * keys), bytes: float64(bytes), keyPairs: float64(keys) * float64(keys)}
	if all != nil {
		made = made.plus(sizeOfPairs(all.Labels)).plus(sizeOfPairs(all.Annotations))
	}
	e.add(reading, entryCost+objectCost+2*made.cost())
	e.add(comparing, a.searchCost())
	if args.Behavior != "merge" && args.Behavior != "replace" {
		a.objects = append(a.objects, &object{kind: kind, name: args.Name, size: made})
		return
	}
	for _, o := range a.selected(kind, args.Name) {
		o.size = o.size.plus(made)
		e.add(reading, o.whole().cost())
	}
}

func sizeOfPairs(pairs map[string]string) size {
	s := size{nodes: float64(2 * len(pairs)), keyPairs: float64(len(pairs) * len(pairs))}
	for key, value := range pairs {
		s.bytes += float64(len(key) + len(value))
	}
	return s
}

// transform counts the transformers that visit every object.
func (e *estimator) transform(dir string, k *types.Kustomization, a *accumulated) {
	if k.Namespace != "" {
		e.rename(a, k.Namespace)
		e.add(comparing, a.allPairsCost())
	}
	for _, affix := range []string{k.NamePrefix, k.NameSuffix} {
		if affix != "" {
			e.rename(a, affix)
		}
	}
	common := []types.Label{{Pairs: k.CommonLabels}, {Pairs: k.CommonAnnotations}} //nolint:staticcheck // An old field.
	for label := range until(e, slices.Concat(common, k.Labels)) {
		if len(label.Pairs) > 0 {
			specs := float64(len(label.FieldSpecs))
			e.editAll(a, sizeOfPairs(label.Pairs).times(1+specs), len(label.Pairs))
			e.add(configuring, Work(specs*specs)*fieldSpecCost)
		}
	}
	for range until(e, k.Replicas) {
		// It searches once for each kind that has replicas.
		e.add(transforming, entryCost+4*a.searchCost())
	}
	for range until(e, k.Images) {
		e.editAll(a, size{}, 1)
	}
	for transformer := range until(e, k.Transformers) {
		for config := range until(e, e.parse(e.read(dir, transformer))) {
			// What it adds is in its configuration, and it may be any of the above.
			e.editAll(a, sizeOf(config), 1)
			if doc, _ := config.(manifest.Map); doc["kind"] == "NamespaceTransformer" {
				e.add(comparing, a.allPairsCost())
			}
		}
	}
}

// rename counts a new namespace, prefix or suffix. Each object keeps its earlier names in annotations.
func (e *estimator) rename(a *accumulated, added string) {
	a.renames++
	e.editAll(a, size{bytes: float64(len(added) * a.renames)}, 2)
}

// editAll counts some passes over every object, which together add something to each.
func (e *estimator) editAll(a *accumulated, added size, passes int) {
	e.add(transforming, entryCost)
	for _, o := range a.objects {
		o.size = o.size.plus(added)
		// A pass reads no text, and at most walks the nodes.
		walk := Work(o.whole().nodes) * nodeCost / 60
		e.add(transforming, Work(passes)*(editCost+walk)+added.cost())
		e.add(configuring, Work(passes)*Work(a.fieldSpecs)*fieldSpecCost)
	}
}

// configure counts the field specs that a kustomization adds.
func (e *estimator) configure(dir string, k *types.Kustomization, a *accumulated) {
	added := &accumulated{}
	for file := range until(e, k.Configurations) {
		for _, doc := range e.parse(e.read(dir, file)) {
			added.fieldSpecs += sizeOf(doc).listItems
		}
	}
	for file := range until(e, k.Crds) {
		added.fieldSpecs += e.readCRDs(path.Join(dir, file), e.read(dir, file))
	}
	e.merge(a, added)
}

// finish counts what Kustomize does once, at the end: it follows references, and fills in vars.
func (e *estimator) finish(a *accumulated) {
	if e.stopped() {
		return
	}
	e.add(comparing, 2*a.allPairsCost())
	e.add(configuring, a.count()*Work(a.fieldSpecs)*fieldSpecCost)
	var value size
	for v := range until(e, a.vars) {
		e.add(replacing, 2*a.searchCost())
		value = larger(value, a.valueAt(v.ObjRef.Kind, v.ObjRef.Name, nil))
	}
	for _, o := range a.objects {
		whole := o.whole()
		e.add(comparing, Work(whole.references)*a.searchCost())
		e.add(copying, Work(whole.variables*value.bytes)*byteCost)
	}
}
