package seal

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestWhoCanDecryptADocumentAlone(t *testing.T) {
	const (
		arn        = "arn:aws:kms:eu-west-1:123456789012:key/platform"
		a, b       = "{recipient: age1a, enc: x}", "{recipient: age1b, enc: x}"
		withGroups = "key_groups: [{age: [" + a + "," + b + "]}, {age: [" + a + "]}, {age: [" + a + "," + b + "]}]"
		created    = "created_at: '2026-01-01T00:00:00Z'"
	)
	for name, test := range map[string]struct {
		metadata string
		want     []string
	}{
		"age and a KMS": {
			"age: [" + b + "], kms: [{arn: '" + arn + "', enc: x, " + created + "}]", []string{"age1b", arn},
		},
		"an SSH key": {"age: [{recipient: ssh-ed25519 AAAA alice, enc: x}]", []string{"ssh-ed25519 AAAA"}},
		"Vault": {
			"hc_vault: [{vault_address: 'https://vault.example.com', engine_path: sops, key_name: k, enc: x, " +
				created + "}]",
			[]string{"https://vault.example.com/v1/sops/keys/k"},
		},
		"every group is needed": {withGroups, []string{"age1a"}},
		"two groups are needed": {withGroups + ", shamir_threshold: 2", []string{"age1a", "age1b"}},
		"no key":                {"note: age1a", nil},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			doc, err := manifest.Decode(
				"sops: {mac: 'ENC[x]', version: 3.13.3, lastmodified: '2026-01-01T00:00:00Z', " + test.metadata + "}")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(RecipientsIn(doc)).To(Equal(test.want))
		})
	}
}
