package view_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"

	ht "github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/view/viewtest"
	"github.com/backflow-hub/backflow/internal/web/link"
)

// sealed returns an object in the form that SOPS gives it, with some ciphertexts.
func sealed(apiVersion, kind, name string, ciphertexts ...string) ht.Object {
	body := "data:\n"
	for i, ciphertext := range ciphertexts {
		body += fmt.Sprintf("  key%d: ENC[AES256_GCM,data:%s,iv:a,tag:b,type:str]\n", i, ciphertext)
	}
	return ht.NewObject(apiVersion, kind, "shop", name, body+"sops:\n  mac: ENC[AES256_GCM,data:"+ciphertexts[0]+"]\n")
}

// sensitiveObjects has a value in each place that must be masked.
func sensitiveObjects(value string) []ht.Object {
	return []ht.Object{
		ht.Secret("shop", "data", value),
		ht.NewObject("v1", "Secret", "shop", "text", fmt.Sprintf("stringData: {a: %q}\n", value+"\n"+value)),
		ht.NewObject("v1", "Secret", "shop", "annotated",
			"  annotations: {kubectl.kubernetes.io/last-applied-configuration: "+value+"}\n"),
		ht.NewObject("example.com/v1", "Credential", "shop", "additional",
			fmt.Sprintf("spec: {replicas: %s, template: {spec: {containers: [{name: a, image: %[1]s}]}}}\n", value)),
		ht.NewObject("route.openshift.io/v1", "Route", "shop", "well-known", "spec: {tls: {key: "+value+"}}\n"),
		sealed("example.com/v1", "Other", "sealed", value),
	}
}

func TestNoViewHasASensitiveValue(t *testing.T) {
	t.Parallel()
	values := []string{"hunter2-first", "hunter2-second", "hunter2-west"}
	byHand := ht.Mirror("east", "bob", sensitiveObjects(values[1])...)
	byHand.Cluster = ""
	deletes := ht.Mirror("east", "carol")
	for file := range byHand.Files {
		deletes.Files[file] = ""
	}
	repo := ht.NewRepo(t)
	commits := repo.CommitAll(ht.Mirror("east", "alice", sensitiveObjects(values[0])...),
		ht.Mirror("west", "alice", sensitiveObjects(values[2])...), byHand, deletes)

	for _, access := range []view.Access{viewtest.Local(t, repo), viewtest.Hub(t, repo, "east", "west")} {
		r := newReader(t, access)
		timeline := r.timeline("")
		r.Expect(timeline.Items).To(HaveLen(24))
		answers := []any{timeline}
		for _, change := range timeline.Items {
			detail, object := r.change(change.Links.Change), r.object(link.Versions(change.Ref, "", change.Commit))
			r.Expect(detail.Diff.Masked).To(BeTrue(), change.Name)
			r.Expect(object.Elsewhere).To(HaveLen(1))
			answers = append(answers, detail, detail.Diff.Before, detail.Diff.After,
				object, object.Elsewhere[0].Diff.Before, object.Elsewhere[0].Diff.After)
			if change.Cluster == "east" {
				answers = append(answers, r.object(link.Versions(change.Ref, commits[0], change.Commit)))
			}
		}
		shown, err := json.Marshal(answers)
		r.Expect(err).NotTo(HaveOccurred())
		for _, value := range values {
			for _, form := range []string{value, base64.StdEncoding.EncodeToString([]byte(value))} {
				r.Expect(string(shown)).NotTo(ContainSubstring(form))
				r.Expect(r.timeline("q=" + url.QueryEscape(form)).Items).To(BeEmpty())
			}
		}
	}
}

func TestWhoSetAMaskedValue(t *testing.T) {
	t.Parallel()
	plain := func(data string) ht.Object { return ht.NewObject("v1", "Secret", "shop", "plain", "data: "+data+"\n") }
	repo := ht.NewRepo(t)
	repo.CommitAll(
		ht.Mirror("east", "alice", plain("{a: b25l, b: b25l}"), sealed("v1", "Secret", "sealed", "a", "b")),
		ht.Mirror("east", "bob", plain("{a: b25l, b: dHdv}"), sealed("v1", "Secret", "sealed", "a", "c", "d")),
		ht.Mirror("west", "bob", plain("{a: b25l, b: b25l}"), sealed("v1", "Secret", "sealed", "x", "y", "z")),
	)
	r := newReader(t, viewtest.Local(t, repo))

	object := r.object("cluster=east&kind=secret&name=plain")
	r.Expect(blamed(object)).To(ContainElements(`alice a: "***"`, `bob b: "***"`))
	r.Expect(peerStates(object)).To(Equal([]string{"west differs"}))

	object = r.object("cluster=east&kind=secret&name=sealed")
	r.Expect(blamed(object)).To(ContainElements(`alice key0: "***"`, `? key1: "***"`, `bob key2: "***"`))
	r.Expect(object.LinesNote).To(HavePrefix("A value that was encrypted again has no author"))
	r.Expect(object.Diff.Note).To(HavePrefix("The values are encrypted"))
	r.Expect(peerStates(object)).To(Equal([]string{"west unknown"}))
}
