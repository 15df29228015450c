package fleetrestore

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/backflow-hub/backflow/internal/standby"
)

func second(n int) time.Time { return time.Unix(1e9+int64(n), 0) }

func behind(name string, a activity, since int) member {
	return member{name: name, activity: a, behindSince: second(since), needsWrite: true}
}

func TestPlanRollout(t *testing.T) {
	a, b, c := behind("a", connected, 1), behind("b", connected, 1), behind("c", connected, 1)
	failed := func(a activity) member {
		m := behind("z", a, 1)
		m.hasFailed = true
		return m
	}
	current, drifted := member{name: "m", activity: connected}, member{name: "d", activity: connected, needsWrite: true}
	for name, test := range map[string]struct {
		members      []member
		limit        int
		change, read string
	}{
		"by name":                       {[]member{c, b, a}, 2, "a b", ""},
		"the longest wait first":        {[]member{a, behind("z", connected, 0)}, 1, "z", ""},
		"a run takes a place":           {[]member{behind("a", changing, 1), b, c}, 2, "b", ""},
		"a place is kept for a moment":  {[]member{behind("a", connecting, 1), b}, 1, "", ""},
		"a dead cluster takes no place": {[]member{behind("a", idle, 1), b}, 1, "b", ""},
		"a comparison takes no place":   {[]member{behind("a", changing, 1), current}, 1, "", "m"},
		"mending drift takes one":       {[]member{behind("a", changing, 1), drifted}, 1, "", ""},
		"a failure stops the rest":      {[]member{a, b, failed(idle)}, 3, "", ""},
		"but not its own retry":         {[]member{a, failed(connected)}, 1, "z", ""},
		"nor those with the commit":     {[]member{a, failed(idle), drifted, current}, 1, "d", "m"},
	} {
		change, read := planRollout(test.members, test.limit)
		NewWithT(t).Expect([]string{strings.Join(change, " "), strings.Join(read, " ")}).
			To(Equal([]string{test.change, test.read}), name)
	}
}

func TestScaleMaxUnavailable(t *testing.T) {
	for value, want := range map[string]int{"3": 3, "10%": 2, "1%": 1, "100%": 25} {
		NewWithT(t).Expect(scaleMaxUnavailable(new(intstr.Parse(value)), 25)).To(Equal(want), value)
	}
}

func TestWhichFailureStopsTheRest(t *testing.T) {
	refused, timeout := errors.New("refused"), context.DeadlineExceeded
	for name, test := range map[string]struct {
		result standby.Result
		want   bool
	}{
		"none":                         {standby.Result{Started: true}, false},
		"a refusal":                    {standby.Result{Failures: []error{refused}}, true},
		"no answer":                    {standby.Result{Failures: []error{timeout}}, false},
		"a proxy's answer":             {standby.Result{Failures: []error{apierrors.NewServiceUnavailable("")}}, false},
		"no answer after a write":      {standby.Result{Failures: []error{timeout}, Started: true}, true},
		"an object that is not pruned": {standby.Result{PruneErr: refused}, false},
	} {
		NewWithT(t).Expect(outcome{Result: test.result}.stopsRollout()).To(Equal(test.want), name)
	}
}
