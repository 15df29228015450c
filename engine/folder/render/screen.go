package render

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// remotePattern matches all that Kustomize might clone or fetch.
var remotePattern = regexp.MustCompile(`(?i)^(git::|github\.com[/:]|[a-z][a-z0-9+.-]*:|[^/]*@[^/:]*[/:])|://`)

// screen refuses a kustomization that needs more than the tree, and notes what it lists.
func (t *treeFS) screen(file, text string) error {
	k := &types.Kustomization{}
	value, err := manifest.Decode(text)
	if err != nil {
		return manifest.Locate(err, file, 1)
	}
	if err := k.Unmarshal([]byte(text)); err != nil {
		return fmt.Errorf("%s: %s", file, summary(err))
	}
	k.FixKustomization()
	t.build.Kustomizations[file] = k
	switch {
	case len(k.HelmCharts)+len(k.HelmChartInflationGenerator) > 0:
		return fmt.Errorf("%s uses a Helm chart, which cannot be rendered offline; commit its output instead", file)
	case len(k.Generators)+len(k.Validators) > 0:
		return fmt.Errorf("%s uses generators or validators, which are plugins and are never run", file)
	case len(k.OpenAPI) > 0:
		return fmt.Errorf("%s sets openapi, which would change how every other folder is built", file)
	}
	for _, reference := range t.references(k) {
		target := path.Join(path.Dir(file), reference)
		switch {
		case strings.ContainsAny(reference, "\n{"):
			return fmt.Errorf("%s has an inline transformer, or an inline patch that names no object; move it to a file", file)
		case remotePattern.MatchString(reference):
			// The reference is not quoted, since a URL may hold a token.
			return fmt.Errorf("%s refers to a remote base or file, which cannot be rendered offline; copy it into the repository", file)
		case path.IsAbs(reference) || target == ".." || strings.HasPrefix(target, "../"):
			return fmt.Errorf("%s refers to %q, which is outside the repository", file, reference)
		case !t.Exists(target):
			return fmt.Errorf("%s refers to %.100q, which is missing, a symlink or a submodule", file, reference)
		}
	}
	for _, resource := range k.Resources {
		t.listed[path.Join(path.Dir(file), resource)] = true
	}
	for _, transformer := range k.Transformers {
		name := path.Join(path.Dir(file), transformer)
		text, _ := t.find(name).Content()
		if t.transformers[name] = plainTransformers(text); t.transformers[name] == "" {
			return fmt.Errorf("%s lists a plugin under transformers, which is never run; use the kustomization's own fields", file)
		}
	}
	t.screened[file] = sizeOf(value)
	return nil
}

// references lists every path that a kustomization would load.
func (t *treeFS) references(k *types.Kustomization) []string {
	paths := slices.Concat(k.Resources, k.Components, k.Crds, k.Configurations, k.Transformers)
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // People still write the old fields.
		paths = append(paths, patch.Path)
	}
	for _, replacement := range k.Replacements {
		paths = append(paths, replacement.Path)
	}
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // People still write the old fields.
		if !isInline(patch) {
			paths = append(paths, string(patch))
		}
	}
	generator := func(kind string, args types.GeneratorArgs) {
		t.generated[kind+"/"+args.Name] = t.generated[kind+"/"+args.Name] || args.Behavior == "merge" || args.Behavior == "replace"
		for _, source := range args.FileSources {
			paths = append(paths, generatorFile(source))
		}
		paths = append(paths, args.EnvSources...)
	}
	for _, g := range k.ConfigMapGenerator {
		generator("ConfigMap", g.GeneratorArgs)
	}
	for _, g := range k.SecretGenerator {
		generator("Secret", g.GeneratorArgs)
	}
	return slices.DeleteFunc(paths, func(p string) bool { return p == "" })
}

// isInline follows Kustomize, which takes an entry for YAML if it parses as an object, and else for a path or a URL.
func isInline(patch types.PatchStrategicMerge) bool {
	obj, _ := manifest.Decode(string(patch))
	_, isObject := manifest.Identify(obj)
	return isObject && !strings.HasPrefix(strings.ToLower(string(patch)), "http")
}

// generatorFile returns the path in a generator's "path" or "key=path".
func generatorFile(source string) string { return source[strings.Index(source, "=")+1:] }

// plainTransformers returns nothing unless text configures only built-in
// transformers that load nothing. Kustomize is given what this returns, so that
// it cannot read the text in another way.
func plainTransformers(text string) (screened string) {
	plain := []string{"AnnotationsTransformer", "ImageTagTransformer", "LabelTransformer", "NamespaceTransformer",
		"PrefixSuffixTransformer", "PrefixTransformer", "ReplicaCountTransformer", "SuffixTransformer"}
	for _, doc := range manifest.Split(text) {
		obj, err := manifest.Decode(doc)
		if id, _ := manifest.Identify(obj); err != nil || obj != nil && (obj["apiVersion"] != "builtin" || !slices.Contains(plain, id.Kind)) {
			return ""
		} else if obj != nil {
			screened += "---\n" + manifest.Encode(obj)
		}
	}
	return screened
}
