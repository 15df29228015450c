package seal

import (
	"maps"
	"regexp"
	"slices"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// PlainValues returns the paths at which a SOPS document must have ciphertext and does not, as
// after a Kustomize build that sets a value there. SOPS refuses such a document. A list's items
// have the path of the list.
func PlainValues(doc manifest.Map) (paths [][]string) {
	envelope, _ := doc["sops"].(manifest.Map)
	pattern, _ := envelope["encrypted_regex"].(string)
	encrypted, err := regexp.Compile(pattern)
	if pattern == "" || err != nil {
		return nil
	}
	var walk func(node any, path []string)
	walk = func(node any, path []string) {
		switch node := node.(type) {
		case manifest.Map:
			for _, key := range slices.Sorted(maps.Keys(node)) {
				if len(path) > 0 || key != "sops" {
					walk(node[key], append(slices.Clip(path), key))
				}
			}
		case []any:
			for _, item := range node {
				walk(item, path)
			}
		default:
			text, _ := spell(node)
			if text != "" && !IsCiphertext(text) && slices.ContainsFunc(path, encrypted.MatchString) {
				paths = append(paths, path)
			}
		}
	}
	walk(doc, nil)
	return paths
}
