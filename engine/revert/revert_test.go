package revert

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// absent stands for an object that does not exist.
const absent = "absent"

// These make a document of the entries that a case gives.
const (
	configMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {%s}}"
	metadata   = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, %s}}"
	service    = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [%s]}}"
	role       = "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: a}, rules: [%s]}"
	custom     = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {%s}}"
	containers = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, " +
		"spec: {template: {spec: {containers: [%s]}}}}"
	container = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: 'c:1', %s}]}}"
)

type testCase struct {
	form string
	// changes are pairs of before and after, oldest first.
	changes    []string
	live, want string
	// conflicts are as describe words them.
	conflicts string
	options   Options
}

func (c testCase) content(g Gomega, entries string) objects.Content {
	if entries == absent {
		return objects.Content{}
	}
	value, err := manifest.Decode(fmt.Sprintf(c.form, entries))
	g.Expect(err).NotTo(HaveOccurred())
	manifest.Clean(value)
	return objects.Content{Value: value, Template: fluxvar.Scan(value, nil)}
}

func describe(conflicts []Conflict) string {
	var words []string
	for _, c := range conflicts {
		words = append(append(words, string(c.Cause)), c.Fields...)
	}
	return strings.Join(words, " ")
}

// run also checks that no argument changes, and that a second run changes nothing.
func run(t *testing.T, cases map[string]testCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			readChanges := func() (changes []Change) {
				for i := len(c.changes) - 2; i >= 0; i -= 2 {
					changes = append(changes, Change{c.content(g, c.changes[i]), c.content(g, c.changes[i+1])})
				}
				return changes
			}
			live, changes := c.content(g, c.live), readChanges()
			got, conflicts := Object(live, changes, c.options)
			want := c.content(g, c.want).Value
			g.Expect(got.Value == nil).To(Equal(want == nil))
			if want != nil {
				g.Expect(manifest.Difference(got.Value, want, nil)).To(BeEmpty(), manifest.Encode(got.Value))
			}
			g.Expect(describe(conflicts)).To(Equal(c.conflicts))
			g.Expect(live).To(Equal(c.content(g, c.live)))
			g.Expect(changes).To(Equal(readChanges()))

			again, conflicts := Object(got, changes, c.options)
			g.Expect(again).To(Equal(got))
			if c.conflicts == "" {
				g.Expect(conflicts).To(BeEmpty())
			}
		})
	}
}

func TestFields(t *testing.T) {
	const probe = "livenessProbe: {httpGet: {path: /, port: 80}"
	run(t, map[string]testCase{
		"a later change to another key stays": {
			form: configMap, changes: []string{"a: old, b: old", "a: new, b: old"},
			live: "a: new, b: later, c: later", want: "a: old, b: later, c: later",
		},
		"an added and a removed key": {
			form: configMap, changes: []string{"a: x", "b: x"}, live: "b: x, c: x", want: "a: x, c: x",
		},
		"the first label goes, and a later one stays": {
			form: metadata, changes: []string{"", "labels: {a: x}"},
			live: "labels: {a: x, b: x}", want: "labels: {b: x}",
		},
		"a key that was changed again stays, and the other is taken back": {
			form: configMap, changes: []string{"a: old, b: old", "a: new, b: new"},
			live: "a: later, b: new", want: "a: later, b: old", conflicts: "changedAgain data.a",
		},
		"a key that was removed since stays away": {
			form: configMap, changes: []string{"a: old, b: x", "a: new, b: x"},
			live: "b: x", want: "b: x", conflicts: "changedAgain data.a",
		},
		"overwrite": {
			form: configMap, changes: []string{"a: old", "a: new"}, options: Options{Overwrite: true},
			live: "a: later, b: later", want: "a: old, b: later",
		},
		"two changes of one key": {
			form: configMap, changes: []string{"a: one", "a: two", "a: two, b: bob", "a: three, b: bob"},
			live: "a: three, b: bob", want: "a: one, b: bob",
		},
		"another's change in between returns": {
			form: configMap, changes: []string{"a: one", "a: two", "a: bob", "a: three"},
			live: "a: three", want: "a: bob", conflicts: "changedAgain data.a",
		},
		"another's last word stands although an older change left the same value": {
			form: configMap, changes: []string{"a: one", "a: two", "a: bob", "a: three"},
			live: "a: two", want: "a: two", conflicts: "changedAgain data.a changedAgain data.a",
		},
		"another spelling is no later change": {
			form:    container,
			changes: []string{"resources: {limits: {memory: 512Mi}}", "resources: {limits: {memory: 1024Mi}}"},
			live:    "resources: {limits: {memory: 1Gi, cpu: 1}}", want: "resources: {limits: {memory: 512Mi, cpu: 1}}",
		},
		"a variable is not written": {
			form: configMap, changes: []string{"a: '${A}', b: old", "a: new, b: new"},
			live: "a: new, b: new", want: "a: new, b: old", conflicts: "variable data.a",
		},
		"a new probe goes": {
			form: container, changes: []string{"", probe + "}"}, live: probe + "}, tty: true", want: "tty: true",
		},
		"a new probe that was tuned since stays whole": {
			form: container, changes: []string{"", probe + "}"},
			live: probe + ", periodSeconds: 3}", want: probe + ", periodSeconds: 3}",
			conflicts: "changedAgain spec.containers[name=c].livenessProbe",
		},
		"no field returns into a probe that is gone": {
			form: container, changes: []string{probe + ", periodSeconds: 3}", probe + "}"},
			conflicts: "changedAgain spec.containers[name=c].livenessProbe.periodSeconds",
		},
	})
}

func TestLists(t *testing.T) {
	const (
		pods    = "{apiGroups: [''], resources: [pods], verbs: [get]}"
		allPods = "{apiGroups: [''], resources: [pods], verbs: ['*']}"
		jobs    = "{apiGroups: [batch], resources: [jobs], verbs: [list]}"
		allJobs = "{apiGroups: [batch], resources: [jobs], verbs: ['*']}"
		leases  = "{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [update]}"
	)
	byID := manifest.Fields{"f:spec": {"f:items": {`k:{"id":1}`: {}}}}
	byNumber := manifest.Fields{"f:spec": {"f:ports": {`k:{"port":81,"protocol":"TCP"}`: {}}}}
	run(t, map[string]testCase{
		"a container is found after another was put before it": {
			form: containers, changes: []string{"{name: a, image: 'a:1'}", "{name: a, image: 'a:latest'}"},
			live: "{name: b, image: 'b:1'}, {name: a, image: 'a:latest', tty: true}",
			want: "{name: b, image: 'b:1'}, {name: a, image: 'a:1', tty: true}",
		},
		"a removed item returns to its place": {
			form: container, changes: []string{"env: [{name: A}, {name: B}, {name: C}]", "env: [{name: A}, {name: C}]"},
			live: "env: [{name: Z}, {name: A}, {name: C}]", want: "env: [{name: Z}, {name: A}, {name: B}, {name: C}]",
		},
		"the first item goes, and a later one stays": {
			form: container, changes: []string{"", "env: [{name: A}]"},
			live: "env: [{name: A}, {name: B}]", want: "env: [{name: B}]",
		},
		"a field of an item that is gone": {
			form: container, changes: []string{"env: [{name: A, value: x}]", "env: [{name: A}]"},
			live: "env: [{name: B}]", want: "env: [{name: B}]",
			conflicts: "changedAgain spec.containers[name=c].env[name=A].value",
		},
		"a sensitive object's keys are not named": {
			form: custom, changes: []string{"users: [{name: u, a: 1}]", "users: [{name: u, a: 2}]"},
			options: Options{Sensitive: true},
			live:    "users: [{name: u, a: 3}]", want: "users: [{name: u, a: 3}]", conflicts: "changedAgain spec.users",
		},
		"a named port's number": {
			form:    service,
			changes: []string{"{name: w, port: 80, targetPort: 1}", "{name: w, port: 81, targetPort: 1}"},
			options: Options{Managed: byNumber},
			live:    "{name: w, port: 81, targetPort: 2}", want: "{name: w, port: 80, targetPort: 2}",
		},
		"an unnamed port's number": {
			form: service, changes: []string{"{port: 80}", "{port: 81}"}, live: "{port: 81}", want: "{port: 80}",
		},
		"an unnamed port whose number was changed again": {
			form: service, changes: []string{"{port: 80}", "{port: 81}"}, live: "{port: 82}", want: "{port: 82}",
			conflicts: "changedAgain spec.ports[port=80,protocol=TCP]",
		},
		"a custom resource's own key": {
			form: custom, changes: []string{"items: [{id: 1, a: 1}]", "items: [{id: 1, a: 2}]"},
			options: Options{Managed: byID},
			live:    "items: [{id: 2}, {id: 1, a: 2, b: 1}]", want: "items: [{id: 2}, {id: 1, a: 1, b: 1}]",
		},
		"arguments are one value": {
			form: container, changes: []string{"args: [a]", "args: [b]"}, live: "args: [b, c]", want: "args: [b, c]",
			conflicts: "changedAgain spec.containers[name=c].args",
		},
		"an added rule goes, and a later one stays": {
			form: role, changes: []string{pods, pods + "," + jobs},
			live: pods + "," + jobs + "," + leases, want: pods + "," + leases,
		},
		"an edited rule returns beside another edited rule": {
			form: role, changes: []string{pods + "," + jobs, allPods + "," + jobs},
			live: allPods + "," + allJobs, want: pods + "," + allJobs,
		},
		"an added rule that was edited since": {
			form: role, changes: []string{pods, pods + "," + jobs},
			live: pods + "," + allJobs, want: pods + "," + allJobs, conflicts: "changedAgain rules",
		},
		"an edited rule that was removed since": {
			form: role, changes: []string{pods + "," + jobs, allPods + "," + jobs},
			live: jobs, want: jobs, conflicts: "changedAgain rules",
		},
	})
}

func TestCreationsAndDeletes(t *testing.T) {
	cases := map[string]testCase{
		"a creation":                   {changes: []string{absent, "a: x"}, live: "a: x", want: absent},
		"a creation and its own edit":  {changes: []string{absent, "a: x", "a: x", "a: z"}, live: "a: z", want: absent},
		"a creation and its delete":    {changes: []string{absent, "a: x", "a: x", absent}, live: absent, want: absent},
		"a delete":                     {changes: []string{"a: x", absent}, live: absent, want: "a: x"},
		"an edit and then a delete":    {changes: []string{"a: x", "a: z", "a: z", absent}, live: absent, want: "a: x"},
		"a delete and then a creation": {changes: []string{"a: x", absent, absent, "b: x"}, live: "b: x", want: "a: x"},
		"a creation whose object is gone": {
			changes: []string{absent, "a: x", "a: x", "a: z"}, live: absent, want: absent,
		},
		"a creation that others edited": {
			changes: []string{absent, "a: x"}, live: "a: x, b: x", want: "a: x, b: x", conflicts: "editedSince data.b",
		},
		"a creation that others edited, with overwrite": {
			changes: []string{absent, "a: x"}, live: "a: x, b: x", want: absent, options: Options{Overwrite: true},
		},
		"a delete whose object exists again": {
			changes: []string{"a: x", "a: z", "a: z", absent}, live: "a: z, b: x", want: "a: z, b: x",
			conflicts: "existsAgain",
		},
		"a delete whose object exists again, with overwrite": {
			changes: []string{"a: x", absent}, live: "b: x", want: "a: x", options: Options{Overwrite: true},
		},
		"an edit whose object is gone": {
			changes: []string{"a: x", "a: z"}, live: absent, want: absent, conflicts: "deletedSince",
			options: Options{Overwrite: true},
		},
	}
	for name, c := range cases {
		c.form = configMap
		cases[name] = c
	}
	run(t, cases)
}

// Alice and Bob take turns, each with keys of their own. Without Alice's changes, the object has only Bob's.
func TestOnePersonsChangesLeaveTheOthers(t *testing.T) {
	g := NewWithT(t)
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		start := testCase{form: configMap}.content(g, "alice0: x, alice1: x, bob0: x, fixed: x").Value
		live, withoutAlice := runtime.DeepCopyJSON(start), runtime.DeepCopyJSON(start)
		var changes []Change
		for step := range 12 {
			person := []string{"alice", "bob"}[step%2*random.IntN(2)]
			key, value := fmt.Sprint(person, random.IntN(3)), fmt.Sprint("v", random.IntN(3))
			removes := random.IntN(3) == 0
			change := func(doc manifest.Map) {
				data := doc["data"].(manifest.Map)
				data[key] = value
				if removes {
					delete(data, key)
				}
			}
			before := live
			live = runtime.DeepCopyJSON(live)
			change(live)
			if person == "bob" {
				change(withoutAlice)
			} else {
				changes = append([]Change{{objects.Content{Value: before}, objects.Content{Value: live}}}, changes...)
			}
		}
		got, conflicts := Object(objects.Content{Value: live}, changes, Options{})
		g.Expect(got.Value).To(Equal(withoutAlice), "seed %d", seed)
		g.Expect(conflicts).To(BeEmpty(), "seed %d", seed)
		again, conflicts := Object(got, changes, Options{})
		g.Expect(again).To(Equal(got), "seed %d", seed)
		g.Expect(conflicts).To(BeEmpty(), "seed %d", seed)
	}
}
