package seal

import (
	"encoding/base64"
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestAnnotationsThatCopyAValueAreDropped(t *testing.T) {
	s := newSealer(t, "shop", newIdentity(t))
	for _, c := range []struct {
		value, annotation string
		kept              bool
	}{
		{"hunter2", "postgres://app:hunter2@db", false},
		{"hunter2", `{"data":{"password":"aHVudGVyMg=="}}`, false},
		{"hunter2\n", "was hunter2.", false},
		{"a\"b<c\nd", `{"v":"a\"b\u003cc\nd"}`, false},
		{"a\"b<c\nd", `{"v":"a\"b<c\nd"}`, false},
		{"42", "42", false},
		{"42", `{"pin":"42"}`, false},
		{"42", "ticket 1423", true},
		{"", "anything", true},
		{"hunter2", "owned by the shop team", true},
	} {
		for kind, value := range map[string]string{"Secret": base64.StdEncoding.EncodeToString([]byte(c.value)), "ConfigMap": c.value} {
			annotations := manifest.Map{"note": c.annotation}
			obj := manifest.Map{"apiVersion": "v1", "kind": kind, "metadata": manifest.Map{"annotations": annotations}, "data": manifest.Map{"v": value}}
			text, err := s.Seal(obj)
			check(t, err)
			if _, kept := parse(t, text)["metadata"].(manifest.Map)["annotations"]; kept != c.kept {
				t.Errorf("a %s of %q with %q: kept is %v", kind, c.value, c.annotation, kept)
			}
			if len(annotations) != 1 || s.Compare(text, obj) != Current {
				t.Errorf("a %s of %q with %q: the object changed, or its file is not current", kind, c.value, c.annotation)
			}
		}
	}
}
