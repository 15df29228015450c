package main

import (
	"strings"
	"testing"
)

// A scope without references is everything, so no argument may get lost.
func FuzzObjectReferences(f *testing.F) {
	for _, seed := range []string{"cm/a deploy.apps/b", "cm,svc a b", "cm", "cm/a b", "/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Split(line, " ")
		scope, err := parseScope(args, nil, "")
		if err != nil {
			return
		}
		if len(scope.Refs) < max(1, len(args)-1) {
			t.Fatalf("got only %q", scope.Refs)
		}
		for _, ref := range scope.Refs {
			if ref.Name == "" && (len(args) > 1 || strings.Contains(line, "/")) || !strings.Contains(line, ref.Type) || !strings.Contains(line, ref.Name) {
				t.Fatalf("got %q", ref)
			}
		}
	})
}
