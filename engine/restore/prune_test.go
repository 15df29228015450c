package restore

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/objects"
)

func failedStep(action Action, fullName string) *Step {
	s := stepFor(action, fullName)
	s.Err = errors.New("refused")
	return s
}

func TestCheckComplete(t *testing.T) {
	for _, c := range []struct {
		name       string
		unsearched []string
		failures   []live.Failure
		step       *Step
		want       string
	}{
		{name: "all was read", step: stepFor(Create, "ConfigMap shop/a")},
		{name: "a file was not", unsearched: []string{"a.yaml"}, step: stepFor(Create, "Secret a"), want: "a.yaml"},
		{name: "a list was not", failures: []live.Failure{{}}, step: stepFor(Create, "Secret a"), want: "compared"},
		{name: "a refused create", step: failedStep(Create, "Secret shop/a"), want: "Secret shop/a cannot be restored"},
		{name: "a refused delete", step: failedStep(Delete, "Secret shop/a")},
	} {
		t.Run(c.name, func(t *testing.T) {
			expectError(NewWithT(t), checkComplete(c.unsearched, c.failures, []*Step{c.step}), c.want)
		})
	}
}

func TestRefuseDelete(t *testing.T) {
	incomplete := errors.New("incomplete")
	for _, c := range []struct {
		name                   string
		neverMirrored, allowed bool
		guard, incomplete      error
		want                   string
	}{
		{name: "mirrored"},
		{name: "never mirrored", neverMirrored: true, want: "never mirrored"},
		{name: "never mirrored, and allowed", neverMirrored: true, allowed: true},
		{name: "allowed, after an incomplete read", allowed: true, incomplete: incomplete, want: "incomplete"},
		{name: "it holds data", guard: errors.New("data"), incomplete: incomplete, want: "data"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &Step{Action: Delete, NeverMirrored: c.neverMirrored, Err: c.guard}
			expectError(NewWithT(t), refuseDelete(s, c.incomplete, Options{AllowDataLoss: c.allowed}), c.want)
		})
	}
}

func TestWhySpared(t *testing.T) {
	inFolder := []*objects.Object{objectNamed("Secret shop/db")}
	created := time.Date(2026, 1, 31, 14, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		object      string
		rulesMirror bool
		moment      time.Time
		want        string
	}{
		"a ConfigMap":                    {object: "ConfigMap pay/a"},
		"a Secret beside mirrored ones":  {object: "Secret shop/a"},
		"a Secret where Git has none":    {object: "Secret pay/a", want: "the folder has no Secret in its namespace"},
		"a Secret that the rules mirror": {object: "Secret pay/a", rulesMirror: true},
		"made after the moment":          {object: "ConfigMap pay/a", moment: created.Add(-time.Second)},
		"made before the moment": {
			object: "ConfigMap pay/a", moment: created.Add(time.Second), want: "it already existed at that time",
		},
	} {
		d := stepFor(Delete, c.object).Difference
		d.Sensitive = d.ID.Kind == "Secret"
		d.Theirs.Raw.SetCreationTimestamp(metav1.NewTime(created))
		NewWithT(t).Expect(whySpared(d, inFolder, c.rulesMirror, Options{Time: c.moment})).To(Equal(c.want), name)
	}
}

func TestWhichKindsHoldData(t *testing.T) {
	for name, want := range map[string]bool{
		"Namespace shop":                                true,
		"Project.project.openshift.io shop":             true,
		"VolumeSnapshot.snapshot.storage.k8s.io shop/a": true,
		"Project.example.com shop/a":                    false,
	} {
		NewWithT(t).Expect(HoldsData(objects.KindOf(objectNamed(name).ID))).To(Equal(want), name)
	}
}
