// Package helmtest makes Helm's records and Secrets for tests that do not run Helm.
package helmtest

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"testing"
	"time"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	release "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// Release is one revision. The zero value is revision 1 of api in shop, deployed from version 1.0.0 of the chart api.
type Release struct {
	Namespace, Name string
	helm.Spec
	Values   manifest.Map
	Labels   map[string]string
	Manifest string
}

// Record returns the revision as Helm has it.
func (r Release) Record() *helm.Record {
	name := cmp.Or(r.Name, "api")
	deployed := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	return &helm.Record{
		Namespace: cmp.Or(r.Namespace, "shop"),
		Name:      name,
		Version:   cmp.Or(r.Revision, 1),
		Info: &release.Info{
			FirstDeployed: deployed, LastDeployed: deployed,
			Status: cmp.Or(r.Status, helm.Deployed), RollbackRevision: r.RollbackTo,
		},
		Chart: &chart.Chart{Metadata: &chart.Metadata{
			APIVersion: chart.APIVersionV2,
			Name:       cmp.Or(r.Chart, name), Version: cmp.Or(r.Version, "1.0.0"), AppVersion: r.AppVersion,
		}},
		Config:   r.Values,
		Labels:   r.Labels,
		Manifest: r.Manifest,
	}
}

// Secret returns the Secret that Helm would write.
func (r Release) Secret(t testing.TB) manifest.Map {
	t.Helper()
	secret, err := helm.NewSecret(r.Record())
	check(t, err)
	return secret
}

// DamagedSecret returns the Secret with other bytes in place of the record's JSON.
func (r Release) DamagedSecret(t testing.TB, content []byte) manifest.Map {
	t.Helper()
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write(content)
	check(t, cmp.Or(err, writer.Close()))
	encoded := base64.StdEncoding.AppendEncode(nil, compressed.Bytes())
	secret := r.Secret(t)
	check(t, unstructured.SetNestedField(secret, base64.StdEncoding.EncodeToString(encoded), "data", "release"))
	return secret
}

// Document returns the HelmRelease document with its values, as it is before it is sealed.
func (r Release) Document(t testing.TB) manifest.Map {
	t.Helper()
	doc, err := helm.Document(r.Record())
	check(t, err)
	return doc
}

// DocumentWithoutValues returns the HelmRelease document of a target that cannot encrypt.
func (r Release) DocumentWithoutValues() manifest.Map { return helm.DocumentWithoutValues(r.Record()) }

// RecordDocument returns the HelmReleaseRecord document, as it is before it is sealed.
func (r Release) RecordDocument(t testing.TB) manifest.Map {
	t.Helper()
	doc, err := helm.RecordDocument(r.Record())
	check(t, err)
	return doc
}

// Object returns the HelmRelease that a release with just this revision has.
func (r Release) Object(t testing.TB) *manifest.Object {
	t.Helper()
	var history helm.History
	history.Add(helm.ReadSecret(r.Secret(t)))
	return history.Object()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
