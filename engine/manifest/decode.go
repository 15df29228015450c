package manifest

import (
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// Decode reads one YAML document as kubectl does. It returns nil for a document
// that is blank or no map.
func Decode(doc string) (Map, error) {
	data, err := yaml.YAMLToJSON([]byte(doc))
	if err != nil {
		return nil, err
	}
	var v any
	if err := json.Unmarshal(data, &v); err != nil {
		return nil, err
	}
	m, _ := v.(Map)
	return m, nil
}

// Identify returns the identity and version that a document states. It reports
// false for one that is no Kubernetes object.
func Identify(doc Map) (ID, bool) {
	meta := child(doc, "metadata")
	id := ID{Kind: text(doc, "kind"), Namespace: text(meta, "namespace"), Name: text(meta, "name"), Version: text(doc, "apiVersion")}
	if group, version, ok := strings.Cut(id.Version, "/"); ok {
		id.Group, id.Version = group, version
	}
	return id, id.Version != "" && id.Kind != "" && id.Name != ""
}

// Equivalent reports whether two documents give the same object.
func Equivalent(a, b Map) bool {
	return reflect.DeepEqual(normalize(a), normalize(b))
}

func normalize(doc Map) Map {
	id, _ := Identify(doc)
	doc = runtime.DeepCopyJSON(doc)
	clean(id.Group, id.Kind, doc)
	return doc
}
