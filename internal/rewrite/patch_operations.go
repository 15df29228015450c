package rewrite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// operation is one operation of a JSON 6902 patch.
type operation struct {
	name, path string
	// patch is a JSON patch with only this operation.
	patch string
}

func (p *patcher) setOperations(list []any, target *Target) (err error) {
	switch {
	case target == nil:
		return errors.New("a JSON 6902 patch needs a target; make it the patch of an entry that has one")
	case len(list) == 0:
		return errors.New("the patch is empty")
	}
	for i, item := range list {
		op, err := parseOperation(item)
		if err != nil {
			return fmt.Errorf("operation %d %w", i+1, err)
		}
		p.operations = append(p.operations, op)
	}
	p.selector, err = newSelector(*target)
	return err
}

func parseOperation(item any) (operation, error) {
	fields, _ := item.(manifest.Map)
	name, _ := fields["op"].(string)
	path, _ := fields["path"].(string)
	from, _ := fields["from"].(string)
	_, hasValue := fields["value"]
	takesValue := slices.Contains([]string{"add", "replace", "test"}, name)
	takesFrom := name == "copy" || name == "move"
	switch {
	case !takesValue && !takesFrom && name != "remove":
		return operation{}, errors.New("needs an op: add, remove, replace, move, copy or test")
	case !strings.HasPrefix(path, "/"):
		return operation{}, errors.New("needs a path such as /spec/replicas")
	case takesValue && !hasValue:
		return operation{}, errors.New("needs a value")
	case takesFrom && !strings.HasPrefix(from, "/"):
		return operation{}, errors.New("needs a from such as /spec/replicas")
	}
	patch, err := json.Marshal([]any{item})
	return operation{name: name, path: path, patch: string(patch)}, err
}

func (o operation) likelyCause() string {
	switch o.name {
	case "test":
		return "the value there is another"
	case "add":
		return "the object lacks the map or the list to add to"
	}
	return "the object has no such field (Git leaves out one that has its default)"
}
