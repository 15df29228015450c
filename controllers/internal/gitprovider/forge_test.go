package gitprovider

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/internal/forge"
)

func TestAForgeOrWhatToSet(t *testing.T) {
	const own = "url: 'https://git.example.com/team/fleet.git', "
	for name, c := range map[string]struct {
		spec, token string
		kind        forge.Kind
		advice      string
	}{
		"a public host":   {spec: "url: 'https://github.com/team/fleet'", token: "t", kind: forge.GitHub},
		"a named kind":    {spec: own + "forge: {kind: gitea}", token: "t", kind: forge.Gitea},
		"an unknown host": {spec: own, token: "t", advice: "set spec.forge.kind of the GitProvider git"},
		"no Secret":       {spec: own + "forge: {kind: gitea}", advice: "set spec.secretRef"},
		"only an SSH key": {
			spec: "url: 'git@github.com:team/fleet', secretRef: {name: key}", advice: "change the Secret key",
		},
		"a URL with no owner": {
			spec: "url: 'https://git.example.com/fleet', forge: {kind: gitea}", token: "t", advice: "check spec.url",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			provider := &api.GitProvider{}
			provider.Name = "git"
			g.Expect(yaml.UnmarshalStrict([]byte("{"+c.spec+"}"), &provider.Spec)).To(Succeed())
			client, err := newForge(provider, remote.Credentials{BearerToken: c.token}, &guard{})
			if c.advice != "" {
				g.Expect(err).To(And(BeAssignableToTypeOf(remote.Refusal("")), MatchError(HavePrefix(c.advice))))
				g.Expect(client).To(BeNil())
				return
			}
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(client.Kind()).To(Equal(c.kind))
		})
	}
}
