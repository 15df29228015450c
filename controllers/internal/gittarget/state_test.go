package gittarget

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/restriction"
	"github.com/backflow-hub/backflow/internal/rules"
)

func TestWhatAFailedReconcileMayLeaveAlone(t *testing.T) {
	compiled := rules.Results{"rule": {Generation: 2, Active: true}}
	older := rules.Results{"rule": {Generation: 1, Active: true}}
	other := restriction.Set{Restrictions: []restriction.Restriction{{Name: "tenants"}}}
	for name, test := range map[string]struct {
		last *State
		want bool
	}{
		"a target that was never reconciled": {nil, true},
		"a mirror with the same rules":       {&State{Running: true, Rules: compiled}, true},
		"a mirror with other rules":          {&State{Running: true, Rules: older}, false},
		"a target that has been stopped":     {&State{Rules: compiled}, false},
		"a mirror with other restrictions":   {&State{Running: true, Rules: compiled, restrictions: other}, false},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.last.mayStayAsItIs(compiled, restriction.Set{})).To(Equal(test.want))
		})
	}
}
