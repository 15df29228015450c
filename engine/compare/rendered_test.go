package compare

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func TestWithRendered(t *testing.T) {
	deployment := &catalog.Type{Group: "apps", Version: "v1", Resource: "deployments", Kind: "Deployment"}
	widget := &catalog.Type{Group: "a.io", Version: "v1", Resource: "widgets", Kind: "Widget"}
	pod := func(spec string) string { return "template: {spec: {" + spec + "}}" }
	inPod := func(fields string) string { return "f:template: {f:spec: {" + fields + "}}" }
	const (
		app     = "containers: [{name: a, image: 'a:1'}]"
		sidecar = "containers: [{name: proxy, image: 'p:1'}, {name: a, image: 'a:1'}]"
	)
	for _, c := range []struct {
		name           string
		typ            *catalog.Type
		rendered, live string
		// manager owns the fields of the spec.
		manager, fields string
		want            string
	}{
		{
			name: "defaults and spellings", typ: deployment,
			rendered: pod("containers: [{name: a, image: 'a:1', resources: {limits: {cpu: 0.5}}}]"),
			live: "replicas: 1, " +
				pod("dnsPolicy: ClusterFirst, containers: [{name: a, image: 'a:1', resources: {limits: {cpu: 500m}}}]"),
		},
		{
			name: "a changed value", typ: deployment, rendered: "replicas: 2", live: "replicas: 3",
			manager: "kubectl-edit", fields: "f:replicas: {}", want: "spec.replicas by kubectl-edit",
		},
		{
			name: "a value that became the default", typ: deployment, rendered: "replicas: 0", live: "replicas: 1",
			manager: "kubectl-edit", fields: "f:replicas: {}", want: "spec.replicas by kubectl-edit",
		},
		{
			name: "a value that a controller took", typ: deployment, rendered: "replicas: 2", live: "replicas: 3",
			manager: "some-operator", fields: "f:replicas: {}",
		},
		{name: "a removed field", typ: deployment, rendered: "minReadySeconds: 5", want: "spec.minReadySeconds by "},
		{
			name: "a field that a person added", typ: deployment, live: "paused: true",
			manager: "alice", fields: "f:paused: {}", want: "spec.paused by alice",
		},
		{name: "a field that admission added", typ: deployment, live: "minReadySeconds: 5"},
		{name: "a field that Helm 3 owns", typ: widget, live: "color: blue", manager: "helm", fields: "f:color: {}"},
		{name: "an item that admission added", typ: deployment, rendered: pod(app), live: pod(sidecar)},
		{
			name: "an item that a person added", typ: deployment, rendered: pod(app), live: pod(sidecar),
			manager: "alice", fields: inPod(`f:containers: {'k:{"name":"proxy"}': {.: {}, f:name: {}, f:image: {}}}`),
			want: "spec.template.spec.containers by alice",
		},
		{
			name: "an atomic list", typ: widget, rendered: "args: [a]", live: "args: [a, b]",
			manager: "alice", fields: "f:args: {}", want: "spec.args by alice",
		},
		{name: "a replaced item", typ: widget, rendered: "args: [a]", live: "args: [b]", want: "spec.args[0] by "},
		{name: "dropped zeros", typ: widget, rendered: "size: 1, debug: false, tags: [], note: null", live: "size: 1"},
		{
			name: "a person who changed nothing", typ: widget, rendered: "a: 1, b: 1", live: "a: 1",
			manager: "alice", fields: "f:a: {}", want: "spec.b by ",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			object := func(metadata, spec string) manifest.Map {
				doc, err := manifest.Decode("{apiVersion: " + c.typ.APIVersion() + ", kind: " + c.typ.Kind +
					", metadata: {name: a" + metadata + "}, spec: {" + spec + "}}")
				g.Expect(err).NotTo(HaveOccurred())
				return doc
			}
			rendered, err := objects.FromDocument(object("", c.rendered))
			g.Expect(err).NotTo(HaveOccurred())
			owned := "{f:spec: {.: {}, " + c.fields + "}}"
			managed := ", managedFields: [{manager: '" + c.manager + "', fieldsV1: " + owned + "}]"
			raw := &unstructured.Unstructured{Object: object(managed, c.live)}

			changed, managers := WithRendered(rendered, objects.FromRawWithManagedFields(c.typ, raw, nil, nil), nil)
			if c.want == "" {
				g.Expect(changed).To(BeEmpty())
				return
			}
			g.Expect(strings.Join(changed, " ") + " by " + strings.Join(managers, " ")).To(Equal(c.want))
		})
	}
}

func TestTwoFoldersMayHaveAReleaseAtOtherRevisions(t *testing.T) {
	g := NewWithT(t)
	folderWith := func(spec helm.Spec) *objects.Folder {
		r := helmtest.Release{Spec: spec}
		return &objects.Folder{Objects: []*objects.Object{
			objects.FromContent(r.Document(t)), objects.FromContent(r.RecordDocument(t)),
		}}
	}
	east := folderWith(helm.Spec{Revision: 2})
	g.Expect(Folders(east, folderWith(helm.Spec{Revision: 7, RollbackTo: 5}), scope.Scope{})).
		To(And(HaveField("Differences", BeEmpty()), HaveField("Unchanged", 1)))
	g.Expect(Folders(east, folderWith(helm.Spec{Version: "2.0.0"}), scope.Scope{})).
		To(HaveField("Differences", ConsistOf(HaveField("ID.Kind", "HelmRelease"))))
}
