package seal

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// shortValue is the length below which a value, such as "1", turns up inside
// other text by chance. Only an annotation that equals or quotes it is a copy.
const shortValue = 4

// scrub returns the object without the annotations that hold one of its values.
func scrub(obj manifest.Map) manifest.Map {
	meta, _ := obj["metadata"].(manifest.Map)
	annotations, _ := meta["annotations"].(manifest.Map)
	if len(annotations) == 0 {
		return obj
	}
	var values []string
	for _, key := range secretKeys(obj) {
		values = appendSpellings(values, obj[key], isSecret(obj))
	}
	obj, meta, annotations = maps.Clone(obj), maps.Clone(meta), maps.Clone(annotations)
	maps.DeleteFunc(annotations, func(_ string, annotation any) bool {
		text, _ := annotation.(string)
		return slices.ContainsFunc(values, func(value string) bool {
			if len(value) < shortValue {
				return text == value || strings.Contains(text, `"`+value+`"`)
			}
			return strings.Contains(text, value)
		})
	})
	if obj["metadata"], meta["annotations"] = meta, annotations; len(annotations) == 0 {
		delete(meta, "annotations")
	}
	return obj
}

// appendSpellings adds each string below node as it is, trimmed, in base64 and in JSON.
func appendSpellings(values []string, node any, encoded bool) []string {
	switch node := node.(type) {
	case manifest.Map:
		for _, value := range node {
			values = appendSpellings(values, value, encoded)
		}
	case []any:
		for _, item := range node {
			values = appendSpellings(values, item, encoded)
		}
	case string:
		if decoded, err := base64.StdEncoding.DecodeString(node); encoded && err == nil {
			node = string(decoded)
		}
		if trimmed := strings.TrimSpace(node); trimmed != "" {
			quoted, _ := json.Marshal(trimmed)
			escaped := string(quoted[1 : len(quoted)-1])
			// Go escapes these three in JSON, and most other tools do not.
			plainer := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(escaped)
			values = append(values, trimmed, escaped, plainer, base64.StdEncoding.EncodeToString([]byte(node)))
		}
	}
	return values
}
