package view

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/backflow-hub/backflow/engine/history"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/seal"
)

// yamlLines are the lines of a version, as they are shown and as they are compared.
type yamlLines struct {
	// texts are masked.
	texts []string
	// keys are equal for two lines that give one field the same value. They must not be shown, because that of a masked
	// line has a hash of its value.
	keys []string
}

// encryptedMark starts the hash of a value that is encrypted.
const encryptedMark = "encrypted-value-"

// newYAMLLines returns no lines for a version that is nil.
func newYAMLLines(viewer history.Viewer, version *history.Version) (yamlLines, error) {
	_, content, err := viewer.View(nil, version)
	if err != nil || content == nil {
		return yamlLines{}, err
	}
	shown := manifest.EncodeForDisplay(content)
	compared := shown
	if isMasked(version, content, shown) {
		hashMaskedValues(content, asWritten(version))
		compared = manifest.EncodeForDisplay(content)
	}
	return yamlLines{texts: splitYAML(shown), keys: lineKeys(compared)}, nil
}

func splitYAML(yaml string) []string { return strings.Split(strings.TrimSuffix(yaml, "\n"), "\n") }

// hashMaskedValues puts a hash of the written value in the place of each mask. Both take one line.
func hashMaskedValues(masked, written manifest.Map) {
	for key, value := range masked {
		switch value := value.(type) {
		case manifest.Map:
			fields, _ := written[key].(manifest.Map)
			hashMaskedValues(value, fields)
		case string:
			if text, isText := written[key].(string); isText && text == value {
				continue
			}
			field, mark := manifest.Map{"value": written[key]}, "value-"
			if seal.HoldsCiphertext(field) {
				mark = encryptedMark
			}
			masked[key] = fmt.Sprintf("%s%x", mark, sha256.Sum256([]byte(manifest.Encode(field))))
		}
	}
}

// lineKeys returns each line of a document with the path of its field, because a line such as "value: on" may stand
// in many places.
func lineKeys(yaml string) []string {
	lines := splitYAML(yaml)
	paths := make([]string, len(lines))
	var document yamlv3.Node
	// Without the paths, the lines are compared by their text alone.
	if yamlv3.Unmarshal([]byte(yaml), &document) == nil && len(document.Content) > 0 {
		notePaths(paths, document.Content[0], "")
	}
	path := ""
	for i, line := range lines {
		// A line that starts no field goes on with the text of the one before.
		if paths[i] != "" {
			path = paths[i]
			// An item's dash moves to another line when the item gets a new first field.
			if field, isFirst := strings.CutPrefix(strings.TrimLeft(line, " "), "- "); isFirst {
				line = field
			}
			line = strings.TrimLeft(line, " ")
		}
		lines[i] = path + "\n" + line
	}
	return lines
}

// notePaths sets the path of each line that starts a field or an item. An item goes by its name, if it has one.
func notePaths(paths []string, node *yamlv3.Node, path string) {
	note := func(start, value *yamlv3.Node, path string) {
		if start.Line <= len(paths) {
			paths[start.Line-1] = path
		}
		notePaths(paths, value, path)
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yamlv3.SequenceNode:
			note(child, child, path+"["+nameOfItem(child)+"]")
		case i%2 == 1:
			note(node.Content[i-1], child, path+"."+node.Content[i-1].Value)
		}
	}
}

func nameOfItem(item *yamlv3.Node) string {
	for i := 1; item.Kind == yamlv3.MappingNode && i < len(item.Content); i += 2 {
		if item.Content[i-1].Value == "name" {
			return item.Content[i].Value
		}
	}
	return ""
}

// matchLines returns, for each of some keys, the position of the same line among others, or -1.
func matchLines(keys, others []string) []int {
	matches := make([]int, 0, len(keys))
	taken := make([]bool, len(others))
	other := 0
	end := lcs.Diff{Start: len(keys), End: len(keys)}
	for _, diff := range append(lcs.DiffLines(keys, others), end) {
		for ; len(matches) < diff.Start; other++ {
			matches, taken[other] = append(matches, other), true
		}
		for len(matches) < diff.End {
			matches = append(matches, -1)
		}
		other = diff.ReplEnd
	}

	// The diff misses a line that has moved, and gives up early where many differ.
	free := map[string][]int{}
	for i, key := range others {
		if !taken[i] {
			free[key] = append(free[key], i)
		}
	}
	for i, key := range keys {
		if same := free[key]; matches[i] < 0 && len(same) > 0 {
			matches[i], free[key] = same[0], same[1:]
		}
	}
	return matches
}
