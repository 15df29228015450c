package policy

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestImages(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	allow := func(registries ...string) ImageOptions { return ImageOptions{AllowedRegistries: registries} }
	for _, test := range []struct {
		options ImageOptions
		want    map[string]Result
	}{
		{ImageOptions{ForbidLatest: true}, map[string]Result{
			"nginx:1": "", "nginx:latest": Fail, "nginx": Fail, "localhost:5000/app": Fail, "nginx:latest-1": "",
			"nginx" + digest: "", "nginx:latest" + digest: "", "nginx:${tag}": Unknown, "nginx:latest@none": Unknown,
		}},
		{ImageOptions{RequireDigest: true}, map[string]Result{
			"nginx:1": Fail, "nginx" + digest: "", "nginx:1" + digest: "", "nginx@sha256:abc": Unknown,
			"nginx@sha512:" + strings.Repeat("a", 128): "",
		}},
		{allow("GHCR.io/shop/"), map[string]Result{
			"ghcr.io/shop/api:1": "", "GHCR.IO/shop/a/b": "", "ghcr.io/shop": "", "ghcr.io/shop/api:${tag}": "",
			"ghcr.io/shopping/api": Fail, "ghcr.io.example.com/shop/api": Fail, "ghcr.io:444/shop/api": Fail,
			"example.com/ghcr.io/shop/api": Fail, "shop/api": Fail,
			"ghcr.io/shop/../other/api": Unknown, "${registry}/shop/api": Unknown, " ghcr.io/shop/api": Unknown,
		}},
		{allow("docker.io/library", "quay.io/*"), map[string]Result{
			"nginx": "", "index.docker.io/library/nginx": "", "bitnami/nginx": Fail, "quay.io/a/b": "",
		}},
		{allow("*.example.com"), map[string]Result{
			"eu.example.com/a": "", "example.com/a": Fail, "badexample.com/a": Fail, "eu.example.com.io/a": Fail,
		}},
	} {
		checks := checksOf(t, Options{Images: &test.options})
		for image, want := range test.want {
			var got Result
			pod := objectOf(t, podWith(`containers: [{name: a, image: "`+image+`"}]`))
			for _, finding := range checks.Judge(t.Context(), pod, folderOf(t)) {
				got += finding.Result
			}
			NewWithT(t).Expect(got).To(Equal(want), "%s with %+v", image, test.options)
		}
	}
}

func TestImagesAreFoundEverywhere(t *testing.T) {
	checks := checksOf(t, Options{Images: &ImageOptions{ForbidLatest: true}})
	for text, want := range map[string][]string{
		podWith(`initContainers: [{name: i, image: a}], volumes: [{name: v, image: {reference: a}}]`): {
			"Fail forbidLatest spec.initContainers[name=i].image",
			"Fail forbidLatest spec.volumes[name=v].image.reference",
		},
		`{apiVersion: serving.knative.dev/v1, kind: Service, spec: {template: {spec: {containers: [{image: a}]}}}}`: {
			"Fail forbidLatest spec.template.spec.containers[0].image",
		},
		`{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, spec: {image: a}}`: {"Fail forbidLatest spec.image"},

		`{apiVersion: example.com/v1, kind: Machine, spec: {image: ubuntu}}`:                          nil,
		`{apiVersion: kyverno.io/v1, kind: Policy, spec: {pattern: {containers: [{image: "!*:a"}]}}}`: nil,
		// These are sensitive.
		`{apiVersion: route.openshift.io/v1, kind: Route, spec: {host: a}}`:                        nil,
		`{apiVersion: example.com/v1, kind: App, spec: {a: {containers: [{}]}}, sops: {mac: "a"}}`: {"Unknown  "},
	} {
		NewWithT(t).Expect(summarize(checks.Judge(t.Context(), objectOf(t, text), folderOf(t)))).To(Equal(want), text)
	}
}

func TestANewTagKeepsTheFindingOfItsRegistry(t *testing.T) {
	checks := checksOf(t, Options{Images: &ImageOptions{AllowedRegistries: []string{"ghcr.io"}}})
	keysWith := func(containers string) []string {
		return keysOf(checks.Judge(t.Context(), objectOf(t, podWith("containers: "+containers)), folderOf(t)))
	}
	g := NewWithT(t)
	g.Expect(keysWith(`[{name: a, image: "a:1"}]`)).To(And(HaveLen(1), Equal(keysWith(`[{name: a, image: "a:2"}]`))))
	g.Expect(keysWith(`[{image: "a:1"}, {image: b}]`)).To(And(HaveLen(2), Equal(keysWith(`[{image: b}, {image: a}]`))))
}
