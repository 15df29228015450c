//go:build interop

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/internal/helm"
)

// awkwardValues have keys that mean something to SOPS, to Kubernetes or to YAML, and values of every type.
const awkwardValues = `
db: {password: ` + plaintext + `}
name: ` + plaintext + `
metadata: {name: ` + plaintext + `, annotations: {a: b}}
sops: {mac: ` + plaintext + `, version: 3}
spec: {values: {kind: Secret}}
token_unencrypted: ` + plaintext + `
keys: {"": a, "1": c, "yes": d, "a: b": e, key10: f, key2: g, "é": h}
nothing: {unset: null, text: "", map: {}, list: []}
numbers: [0, -1, 1000000, 0.25, 1.0e+30, "007"]
lists: [null, [true, false], {a: "x\ny\n"}, "ENC[a]", "${VARIABLE}", 2026-01-01]
`

func TestInteropSOPSOpensTheValuesThatHelmWasGiven(t *testing.T) {
	withHelm3And4(t, func(t *testing.T, program string) {
		s := newScenario(t)
		key := s.ageKey()
		h := s.helmAs(program, s.source, fleet.Admin)
		chart := s.checkout(map[string]string{"Chart.yaml": "{apiVersion: v2, name: empty, version: 0.1.0}"})
		file := filepath.Join(t.TempDir(), "values.yaml")
		s.Expect(os.WriteFile(file, []byte(awkwardValues), 0o600)).To(Succeed())
		h.run("install", "api", chart, "--values", file, "--labels", "team=shop")
		h.run("install", "bare", chart)
		s.mirror(encryptedTo(key), releasesRule)
		files := s.files()

		var want map[string]any
		s.Expect(json.Unmarshal([]byte(h.run("get", "values", "api", "-o", "json")), &want)).To(Succeed())
		s.Expect(s.decrypt(key, files[s.releaseFile("api")])).To(HaveKeyWithValue("values", want))
		s.Expect(s.decrypt(key, files[s.releaseFile("bare")])).To(HaveKeyWithValue("values", BeEmpty()))
		record, err := helm.ReadRecord(s.decrypt(key, files[s.recordFile("api")]))
		s.Expect(err).NotTo(HaveOccurred())
		s.Expect(record.Labels).To(Equal(map[string]string{"team": "shop"}))
		s.Expect(helm.SpecOf(record)).
			To(Equal(helm.Spec{Chart: "empty", Version: "0.1.0", Revision: 1, Status: helm.Deployed}))
		s.expectNoPlaintext()

		// The hub must recognize the files as current.
		before := s.git("rev-parse", "main")
		s.requestSnapshot("again")
		s.Expect(s.git("rev-parse", "main")).To(Equal(before))
	})
}
