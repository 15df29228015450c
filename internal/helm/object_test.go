package helm_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
	"github.com/backflow-hub/backflow/internal/helm/helmtest"
)

func objectOfSecrets(secrets ...manifest.Map) *manifest.Object {
	var history helm.History
	for _, secret := range secrets {
		history.Add(helm.ReadSecret(secret))
	}
	return history.Object()
}

func TestWhichRevisionStandsForARelease(t *testing.T) {
	for statuses, want := range map[string]string{
		"deployed":                             "1 deployed",
		"superseded deployed":                  "2 deployed",
		"deployed deployed":                    "2 deployed",
		"deployed failed":                      "2 failed",
		"deployed pending-upgrade":             "1 deployed",
		"deployed failed pending-rollback":     "2 failed",
		"pending-upgrade deployed":             "2 deployed",
		"pending-install":                      "undecided",
		"superseded pending-upgrade":           "undecided",
		"deployed superseded pending-rollback": "undecided",
		"deployed uninstalling":                "undecided",
		"superseded":                           "undecided",
		"superseded uninstalled":               "uninstalled",
		"uninstalled pending-install":          "uninstalled",
	} {
		var secrets []manifest.Map
		for i, status := range strings.Fields(statuses) {
			spec := helm.Spec{Revision: i + 1, Status: helm.Status(status)}
			secrets = append(secrets, helmtest.Release{Spec: spec}.Secret(t))
		}
		for range 2 {
			obj := objectOfSecrets(secrets...)
			doc, _ := manifest.Decode(obj.YAML())
			got := fmt.Sprint(helm.ReadSpec(doc).Revision, " ", helm.ReadSpec(doc).Status)
			if obj.IsUndecided() {
				got = "undecided"
			} else if obj.Deleting {
				got = "uninstalled"
			}
			if got != want {
				t.Errorf("%s: got %s, want %s", statuses, got, want)
			}
			slices.Reverse(secrets)
		}
	}
}

func TestTheDocumentsOfARelease(t *testing.T) {
	g := NewWithT(t)
	release := helmtest.Release{
		Spec:   helm.Spec{Chart: "store", Version: "1.3.0", AppVersion: "2.0", Revision: 4, RollbackTo: 2},
		Values: manifest.Map{"count": 1e6, "ratio": 0.5, "off": nil, "none": manifest.Map{}},
		Labels: map[string]string{"team": "a"},
	}
	secret := release.Secret(t)
	g.Expect(unstructured.SetNestedField(secret, "1767225600", "metadata", "labels", "modifiedAt")).To(Succeed())
	obj := objectOfSecrets(secret)
	const readable = `apiVersion: backflow.dev/v1alpha1
kind: HelmRelease
metadata:
  name: api
  namespace: shop
  labels:
    team: a
spec:
  appVersion: "2.0"
  chart: store
  revision: 4
  rollbackTo: 2
  status: deployed
  version: "1.3.0"
`
	g.Expect(obj.Derived.WithoutValues.YAML()).To(Equal(readable))
	g.Expect(obj.YAML()).To(Equal(readable + "values:\n  count: 1000000\n  none: {}\n  \"off\": null\n  ratio: 0.5\n"))

	doc, err := manifest.Decode(obj.Derived.Record.YAML())
	g.Expect(err).NotTo(HaveOccurred())
	record, err := helm.ReadRecord(doc)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(helm.NewSecret(record)).To(Equal(release.Secret(t)))
}

func TestARecordOfHelm3(t *testing.T) {
	const record = `{"name": "api", "namespace": "elsewhere", "version": 3,
		"info": {"first_deployed": "2026-01-01T00:00:00Z", "deleted": "", "status": "deployed",
			"description": "Rollback to 1"},
		"chart": {"metadata": {"name": "store", "version": "1.2.0"}, "lock": null, "schema": null},
		"hooks": [{"name": "a", "last_run": {"started_at": "", "completed_at": "", "phase": ""}}]}`
	obj := objectOfSecrets(helmtest.Release{Spec: helm.Spec{Revision: 3}}.DamagedSecret(t, []byte(record)))
	g := NewWithT(t)
	g.Expect(obj.Err).NotTo(HaveOccurred())
	g.Expect(obj.YAML()).To(And(
		ContainSubstring("rollbackTo: 1\n"), ContainSubstring("namespace: shop\n"), HaveSuffix("values: {}\n")))
}

func TestADamagedSecretIsAnErrorThatQuotesNothing(t *testing.T) {
	const password = "hunter2"
	var release helmtest.Release
	withJSON := func(text string) manifest.Map { return release.DamagedSecret(t, []byte(text)) }
	withField := func(value string, path ...string) manifest.Map {
		secret := release.Secret(t)
		NewWithT(t).Expect(unstructured.SetNestedField(secret, value, path...)).To(Succeed())
		return secret
	}
	withRecord := func(text string) manifest.Map {
		return withField(base64.StdEncoding.EncodeToString([]byte(text)), "data", "release")
	}
	whole, err := helm.Encode(release.Record())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	deep := manifest.Map{"a": password}
	for range 250 {
		deep = manifest.Map{"a": deep}
	}
	for _, c := range []struct {
		want   string
		secret manifest.Map
	}{
		{"record is missing", withRecord("")},
		{"not base64", withRecord(password + "!")},
		{"does not inflate", withRecord(whole[:40])},
		{"not the JSON", withJSON(password)},
		{"not the JSON", withJSON("null")},
		{"not the JSON", withJSON(`{"name": "api", "version": 1, "info": {"status": "deployed"}, "chart": {}}`)},
		{"not the JSON", withJSON(`{"info": {"deleted": "` + password + `"}}`)},
		{"more than 16 MiB", release.DamagedSecret(t, bytes.Repeat([]byte(" "), helm.MaxRecordSize+1))},
		{"more than a million", withJSON(`{"config": {"a": [` + strings.Repeat("{},", 600_000) + `{}]}}`)},
		{"200 levels", helmtest.Release{Values: deep}.Secret(t)},
		{"do not agree", withField("failed", "metadata", "labels", "status")},
		{"do not agree", withField("me", "metadata", "labels", "owner")},
		{"do not agree", withField(helm.SecretName("api", 2), "metadata", "name")},
		{"none of Helm's", withField(password, "metadata", "labels", "status")},
	} {
		obj := objectOfSecrets(c.secret)
		got := fmt.Sprint(obj.Err, obj.YAML())
		if obj.Err == nil || !strings.Contains(got, c.want) || strings.Contains(got, password) || obj.Deleting {
			t.Errorf("want an error with %q, got %.300s", c.want, got)
		}
	}
}

func TestOnlyHelmsSecretsAreRead(t *testing.T) {
	g := NewWithT(t)
	g.Expect(helm.ReadSecret(helmtest.Release{Name: "a.v2"}.Secret(t)).Revision).
		To(Equal(helm.Revision{Namespace: "shop", Name: "a.v2", Number: 1, Status: helm.Deployed}))
	for _, name := range []string{"api.v1", ".v1", "api", "api.v0", "api.v01", "api.v+1", "api.v1-copy"} {
		if name != "api.v1" {
			name = "sh.helm.release.v1." + name
		}
		_, _, ok := helm.ParseSecretName(name)
		g.Expect(ok).To(BeFalse(), name)
	}
	opaque := helmtest.Release{}.Secret(t)
	opaque["type"] = "Opaque"
	g.Expect(helm.ReadSecret(opaque)).To(BeNil())
}
