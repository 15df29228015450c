package policy

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

func TestASecretInTheClearKeepsOnlyItsKeys(t *testing.T) {
	g := NewWithT(t)
	o := objectOf(t, `{apiVersion: v1, kind: Secret, data: {a: aHVudGVyMg==}, stringData: {b: hunter2},
	  metadata: {name: db, labels: {team: shop}, annotations: {note: hunter2}}}`)
	g.Expect(o.Sensitive).To(BeTrue())
	for _, doc := range []manifest.Map{o.Written(), o.WithDefaults(folderOf(t))} {
		g.Expect(doc["data"]).To(Equal(manifest.Map{"a": "***", "b": "***"}))
		g.Expect(manifest.Encode(doc)).To(And(ContainSubstring("team: shop"), Not(ContainSubstring("hunter2"))))
	}
}

func TestReadTakesTheNamespaceFromTheIdentity(t *testing.T) {
	g := NewWithT(t)
	id := manifest.ID{Kind: "ConfigMap", Namespace: "shop", Name: "a"}
	text := "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	o, err := Read(&objects.Object{Document: folder.Document{ID: id, Text: text}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(o.ID.Version).To(Equal("v1"))
	g.Expect(o.Written()["metadata"]).To(HaveKeyWithValue("namespace", "shop"))

	_, err = Read(&objects.Object{Document: folder.Document{ID: id, Text: "data: *hunter2"}})
	g.Expect(err).To(MatchError("its document cannot be decoded"))
}

func TestStrayCiphertextIsMasked(t *testing.T) {
	g := NewWithT(t)
	text := inShop("v1", "ConfigMap", "a", `data: {a: "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]"}`)
	o, err := Read(&objects.Object{Document: folder.Document{Text: text}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(o.Sensitive).To(BeTrue())
	g.Expect(o.Written()["data"]).To(Equal(manifest.Map{"a": "***"}))
}

// e2e/defaults compares the defaults of every built-in kind with those of a real server.
func TestWithDefaults(t *testing.T) {
	g := NewWithT(t)
	o := objectOf(t, `{apiVersion: batch/v1, kind: Job,
	  metadata: {name: a, annotations: {backflow.dev/finished: Failed}},
	  spec: {newField: 1, template: {spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 0.5}}}]}}}}`)
	before := manifest.Encode(o.Written())
	g.Expect(manifest.Encode(o.WithDefaults(folderOf(t)))).To(And(
		ContainSubstring("backoffLimit: 6"), ContainSubstring("imagePullPolicy: Always"), ContainSubstring("cpu: 500m"),
		ContainSubstring("newField: 1"), Not(ContainSubstring("annotations"))))
	g.Expect(manifest.Encode(o.Written())).To(Equal(before))

	withVariable := objectOf(t, inShop("apps/v1", "Deployment", "a", `spec: {replicas: "${count}"}`))
	g.Expect(withVariable.WithDefaults(folderOf(t))["spec"]).To(
		And(HaveKeyWithValue("replicas", "${count}"), HaveKeyWithValue("revisionHistoryLimit", int64(10))))
}

func TestAQuantityWithAHugeExponentIsNotParsed(t *testing.T) {
	g := NewWithT(t)
	pod := objectOf(t, podWith(`overhead: {cpu: "1e-999999999", memory: "1e999999999"}`))
	g.Expect(mapAt(pod.WithDefaults(folderOf(t)), "spec", "overhead")).To(
		Equal(manifest.Map{"cpu": "1e-999999999", "memory": "1e999999999"}))
	checks := checksOf(t, Options{PodSecurity: &PodSecurityOptions{Level: "baseline"}})
	g.Expect(checks.Judge(t.Context(), pod, folderOf(t))).To(BeEmpty())
}

func TestACustomResourceGetsTheDefaultsOfItsVersion(t *testing.T) {
	g := NewWithT(t)
	withCRD := folderOf(t, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a},
	  spec: {group: example.com, names: {kind: Widget}, versions: [
	    {name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {default: 1}}}}}}},
	    {name: v2, schema: {openAPIV3Schema: {properties: {spec: {properties: {size: {default: 2}}}}}}}]}}`)
	widget := objectOf(t, inShop("example.com/v2", "Widget", "a", "spec: {}"))
	g.Expect(widget.WithDefaults(withCRD)["spec"]).To(Equal(manifest.Map{"size": int64(2)}))
	g.Expect(widget.WithDefaults(folderOf(t))["spec"]).To(BeEmpty())
}
