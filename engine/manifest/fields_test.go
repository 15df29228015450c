package manifest

import "testing"

func TestIgnoredPathsKeepWhatGitHas(t *testing.T) {
	for _, c := range []struct {
		name            string
		paths           []string
		live, git, want string
	}{
		{"left out of a new file", []string{"/s/a"}, `s: {a: 1, b: 1}`, ``, `s: {b: 1}`},
		{"left alone in a file", []string{"/s/a"}, `s: {a: 1, b: 1}`, `s: {a: 2, b: 2}`, `s: {a: 2, b: 1}`},
		{"only in Git", []string{"/s/a"}, `k: 1`, `s: {a: 2, b: 2}`, `{k: 1, s: {a: 2}}`},
		{"an emptied map goes", []string{"/s/a"}, `{k: 1, s: {a: 1}}`, ``, `k: 1`},
		{"what was empty stays", []string{"/m/a", "/l/*/a", "/z/a"}, `{m: {}, l: [], z: null}`, ``, `{m: {}, l: [], z: null}`},
		{"through a scalar", []string{"/s/a/b"}, `s: text`, ``, `s: text`},
		{"escapes", []string{"/s/x.io~1a~0b"}, `s: {x.io/a~b: 1, c: 1}`, ``, `s: {c: 1}`},
		{"the wider path wins", []string{"/s/a", "/s", "/s/b"}, `{k: 1, s: {a: 1, c: 1}}`, ``, `k: 1`},
		{"any item, matched by name", []string{"/l/*/image"},
			`l: [{name: a, image: new}, {name: b, image: new}, {name: c, image: new}]`, `l: [{name: b, image: b}, {name: a, image: a}]`,
			`l: [{name: a, image: a}, {name: b, image: b}, {name: c}]`},
		{"one item's field", []string{"/l/1/v"}, `l: [{v: 1}, {v: 1}]`, `l: [{v: 2}, {v: 3}]`, `l: [{v: 1}, {v: 3}]`},
		{"a scalar item keeps its place", []string{"/l/0"}, `l: [new, b]`, `l: [old, b]`, `l: [old, b]`},
		{"all scalar items", []string{"/l/*"}, `l: [b, c]`, `l: [a, b, d]`, `l: [a, b, d]`},
		{"an item that was left out stays out", []string{"/l/0", "/m/0"}, `{l: [a, b], m: [{name: a}, {name: b}]}`, `{l: [b], m: [{name: b}]}`, `{l: [b], m: [{name: b}]}`},
		{"indexes do not shift", []string{"/l/0", "/l/1"}, `l: [a, b, c]`, ``, `l: [c]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := parse(t, c.live)
			object(t, "x.io/Gadget", named).Ignored([]Ignore{{Paths: c.paths}}).Restore(got, parse(t, c.git))
			assertSame(t, got, parse(t, c.want))
		})
	}
}

func TestIgnoredManagersKeepWhatGitHas(t *testing.T) {
	o := object(t, "x.io/Gadget", ownedBy("injector", `{"f:spec": {
		"f:notes": {".": {}, "f:injected": {}},
		"f:tags": {'v:"mesh"': {}},
		"f:ports": {'k:{"port":80,"protocol":"TCP"}': {"f:appProtocol": {}}},
		"f:containers": {'k:{"name":"proxy"}': {".": {}, "f:name": {}, "f:image": {}}, 'k:{"name":"main"}': {"f:cpu": {}}}}}`), "injector")
	const (
		live = `spec: {notes: {injected: new, own: new}, tags: [mesh, own], ports: [{port: 80, appProtocol: new}],
			containers: [{name: proxy, image: new}, {name: main, image: new, cpu: new}]}`
		without = `spec: {notes: {own: new}, tags: [own], ports: [{port: 80}], containers: [{name: main, image: new}]}`
		with    = `spec: {notes: {injected: old, own: new}, tags: [mesh, own], ports: [{port: 80, appProtocol: old}],
			containers: [{name: proxy, image: old}, {name: main, image: new, cpu: old}]}`
	)
	for git, want := range map[string]string{"": without, without: without, with: with} {
		got := parse(t, live)
		o.Ignored([]Ignore{{Managers: []string{"injector", "absent"}}}).Restore(got, parse(t, git))
		assertSame(t, got, parse(t, want))
	}
}

func TestIgnoreRulesPickTheirKind(t *testing.T) {
	o := object(t, "apps/Deployment", named)
	for _, c := range []struct {
		group, kind string
		want        bool
	}{
		{"apps", "Deployment", true}, {"apps", "deployment", true}, {"apps", "*", true}, {"*", "Deployment", true}, {"", "", true},
		{"", "Deployment", false}, {"apps", "DaemonSet", false}, {"batch", "", false},
	} {
		if got := len(o.Ignored([]Ignore{{Group: c.group, Kind: c.kind, Paths: []string{"/spec"}}})) > 0; got != c.want {
			t.Errorf("group %q, kind %q: got %v", c.group, c.kind, got)
		}
	}
}

func TestAutoscaledReplicasAreAlwaysIgnored(t *testing.T) {
	o := object(t, "apps/Deployment", ownedBy("kube-controller-manager, subresource: scale", `{"f:spec": {"f:replicas": {}}}`))
	// Objects are shared, so one target's rules must not reach the next.
	o.Ignored([]Ignore{{Paths: []string{"/spec/paused"}}})
	got := parse(t, `spec: {replicas: 7, paused: true}`)
	o.Ignored(nil).Restore(got, parse(t, `spec: {replicas: 2}`))
	assertSame(t, got, parse(t, `spec: {replicas: 2, paused: true}`))
}
