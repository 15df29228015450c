package render

import (
	"fmt"

	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"
)

// readCRDs counts a file under crds, and returns how many field specs it may give.
//
// Kustomize follows each $ref below a kind anew, and does not notice a definition that
// contains itself. That would overflow its stack, which ends the whole process.
func (e *estimator) readCRDs(file, text string) (fieldSpecs float64) {
	var definitions map[string]struct{ Schema spec.Schema }
	if e.parse(text); e.stopped() || yaml.Unmarshal([]byte(text), &definitions) != nil {
		return 0
	}
	open := map[string]bool{}
	var follow func(name string)
	follow = func(name string) {
		if open[name] {
			e.err = fmt.Errorf("%s has a definition that contains itself, which crashes Kustomize; "+
				"list its fields under configurations instead", file)
			return
		}
		open[name] = true
		defer delete(open, name)
		for _, property := range definitions[name].Schema.Properties {
			e.add(configuring, editCost)
			fieldSpecs += float64(len(property.Extensions))
			if property.Ref.GetURL() != nil && !e.stopped() {
				follow(property.Ref.String())
			}
		}
	}
	for name, definition := range definitions {
		if isKind(definition.Schema) {
			follow(name)
		}
	}
	return fieldSpecs
}

func isKind(schema spec.Schema) bool {
	for _, field := range []string{"apiVersion", "kind", "metadata"} {
		if _, found := schema.Properties[field]; !found {
			return false
		}
	}
	return true
}
