package restore

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func TestJudge(t *testing.T) {
	const widget = "Widget.a.test shop/a"
	condition := func(fields string) string { return "status: {conditions: [{" + fields + "}]}" }
	starting := condition("type: Ready, status: 'False', message: hunter2")
	notFound := apierrors.NewNotFound(schema.GroupResource{}, "a")
	for _, c := range []struct {
		name, object, fields string
		awaited              awaitedObject
		err                  error
		status, reason       string
		final                bool
	}{
		{name: "no status", object: widget, status: "Current"},
		{name: "not ready", object: widget, fields: starting, status: "InProgress", reason: "hunter2"},
		{
			name: "sensitive", object: widget, fields: starting, awaited: awaitedObject{sensitive: true},
			status: "InProgress", reason: "left out",
		},
		{
			name: "stalled", object: widget, fields: condition("type: Stalled, status: 'True'"),
			status: "Failed", final: true,
		},
		{
			name: "over quota", object: "Deployment.apps shop/a", status: "InProgress", reason: "; no room",
			fields: condition("type: ReplicaFailure, status: 'True', message: no room"),
		},
		{name: "a failed Pod", object: "Pod shop/a", fields: "status: {phase: Failed}", status: "Failed", final: true},
		{
			name: "a Pod that may recover", object: "Pod shop/a", status: "Failed", reason: "CrashLoop",
			fields: "status: {phase: Running, " +
				"containerStatuses: [{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]}",
		},
		{
			name: "an API without its server", object: "APIService.apiregistration.k8s.io a", status: "InProgress",
			fields: condition("type: Available, status: 'False', message: no endpoints"), reason: "no endpoints",
		},
		{name: "gone", err: notFound, status: "NotFound", final: true},
		{name: "a Job that has expired", err: notFound, awaited: awaitedObject{expires: true}, status: "Current"},
		{name: "forbidden", err: forbidden("no"), status: "Unknown", final: true},
		{name: "a busy server", err: apierrors.NewTooManyRequests("later", 1), status: "Unknown"},
		{name: "deleted and gone", awaited: awaitedObject{deletedUID: widget}, status: "Current"},
		{name: "deleted and held", object: widget, awaited: awaitedObject{deletedUID: widget}, status: "Terminating"},
		{name: "deleted and made again", object: widget, awaited: awaitedObject{deletedUID: "old"}, status: "Current"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			var current *unstructured.Unstructured
			if c.object != "" {
				current = createOf(g, c.object, c.fields).Ours.Raw
			}
			r := c.awaited.judge(current, c.err)
			g.Expect(string(r.status)).To(Equal(c.status))
			g.Expect(r.reason).To(ContainSubstring(c.reason))
			g.Expect(r.isFinal).To(Equal(c.final))
		})
	}
}

func TestWhyPodsWait(t *testing.T) {
	g := NewWithT(t)
	var pods []corev1.Pod
	g.Expect(yaml.Unmarshal([]byte(`
- {metadata: {name: a}, status: {conditions: [{type: Ready, status: "True"}]}}
- {metadata: {name: b}, status: {phase: Running}}
- metadata: {name: c}
  status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: no such image}}}]}`), &pods)).
		To(Succeed())
	g.Expect(whyPodsWait(pods[:1])).To(BeEmpty())
	g.Expect(whyPodsWait(pods[:2])).To(Equal("the Pod b is Running, and not ready"))
	g.Expect(whyPodsWait(pods)).To(Equal("the Pod c has ErrImagePull: no such image"))
}
