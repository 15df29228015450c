package manifest

import "testing"

func TestStatusChurnIsNoChange(t *testing.T) {
	before := object(t, "x.io/Gadget", `{metadata: {name: a, resourceVersion: "1"}, spec: {size: 1}}`)
	if !before.Same(object(t, "x.io/Gadget", `{metadata: {name: a, resourceVersion: "2"}, spec: {size: 1}, status: {ready: true}}`)) {
		t.Error("a status counts as a change")
	}
	if before.Same(object(t, "x.io/Gadget", `{metadata: {name: a}, spec: {size: 2}}`)) {
		t.Error("a spec counts as no change")
	}
}

func TestLabelsAreTheLiveOnes(t *testing.T) {
	o := object(t, "/ConfigMap", `metadata: {name: a, labels: {app: web, empty: "", argocd.argoproj.io/instance: shop}}`)
	for key, want := range map[string]string{"app": "web", "empty": "", "argocd.argoproj.io/instance": "shop"} {
		if got, ok := o.Labels.Lookup(key); got != want || !ok {
			t.Errorf("%s: got %q, %v", key, got, ok)
		}
	}
	if o.Labels.Has("ap") || o.Labels.Has("instance") {
		t.Error("a part of a key matches")
	}
	if o.Bare().Labels.Has("app") {
		t.Error("a bare object has labels")
	}
}

func TestWriterIsNamedOnlyWhenCertain(t *testing.T) {
	at := func(helm, kubectl string) *Object {
		return object(t, "/ConfigMap", `metadata: {managedFields: [{manager: helm, time: "`+helm+`-01-01T00:00:00Z"}, {manager: kubectl, time: "`+kubectl+`-01-01T00:00:00Z"}]}`)
	}
	for want, next := range map[string]*Object{"helm": at("2021", "2020"), "kubectl": at("2020", "2021"), "": at("2021", "2021")} {
		if got := next.Writer(at("2020", "2020")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
