package restriction

import (
	"errors"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
)

// allowing returns the restriction teams for the namespace pay. With no patterns, its list is empty.
func allowing(patterns ...string) Set {
	spec := fleetapi.GitRestrictionSpec{AllowedRepositories: append([]string{}, patterns...)}
	return Set{Namespace: "pay", Restrictions: []Restriction{{Name: "teams", Spec: spec}}}
}

func parseProvider(g Gomega, fields string) (spec api.GitProviderSpec) {
	g.Expect(yaml.UnmarshalStrict([]byte("{"+fields+"}"), &spec)).To(Succeed())
	return spec
}

// expectRepositoryVerdict expects nil if cause is empty, and otherwise a refusal by allowedRepositories that has it.
func expectRepositoryVerdict(g Gomega, err error, cause, subject string) {
	if cause == "" {
		g.Expect(err).NotTo(HaveOccurred(), subject)
		return
	}
	refusal, _ := errors.AsType[*Refusal](err)
	g.Expect(refusal).NotTo(BeNil(), subject)
	g.Expect(*refusal).To(And(
		HaveField("Restriction", "teams"),
		HaveField("Field", "allowedRepositories"),
		HaveField("Cause", ContainSubstring(cause)),
	), subject)
}

func TestTheAPIMustBeAllowedToo(t *testing.T) {
	const (
		overHTTP = "url: 'https://git.example.com/platform/fleet.git', "
		overSSH  = "url: 'ssh://git@git.example.com:2222/platform/fleet.git', "
		azure    = "url: 'https://dev.azure.com/acme/Our%20Platform/_git/fleet', "
	)
	set := allowing("git.example.com/platform/**", "git.example.com:2222/platform/*", "github.com/acme/**",
		"dev.azure.com/acme/**", "api.example.com/api/v3", "gitea.example.com/platform/*", "ssh.example.com:2222/**",
		"stash.example.com/scm/platform/*", "stash.example.com:7999/platform/*")
	for spec, cause := range map[string]string{
		overHTTP + "forge: {kind: gitea}":                                             "",
		overHTTP + "forge: {kind: github}":                                            "",
		overHTTP + "forge: {kind: bitbucket-server}":                                  "",
		overSSH + "forge: {kind: gitlab}":                                             "",
		overHTTP + "forge: {kind: gitlab, apiURL: 'https://GIT.example.com/api/v4/'}": "",
		overHTTP + "forge: {kind: github, apiURL: 'https://api.example.com/api/v3'}":  "",
		overHTTP + "forge: {kind: gitea, apiURL: 'https://gitea.example.com/api/v1'}": "",
		overHTTP + "forge: {apiURL: 'https://git.example.com/api/v1'}":                "",
		azure + "forge: {}":                           "",
		"url: 'git@github.com:acme/fleet', forge: {}": "",
		"url: 'ssh://stash.example.com:7999/platform/fleet', forge: {kind: bitbucket-server}":  "",
		"url: 'https://stash.example.com/scm/platform/fleet', forge: {kind: bitbucket-server}": "",
		"url: 'ssh://ssh.example.com:2222/platform/fleet'":                                     "",

		overHTTP + "forge: {kind: gitea, apiURL: 'https://example.org'}":                 "is example.org/platform/",
		overHTTP + "forge: {kind: gitea, apiURL: 'https://git.example.com:9090'}":        "git.example.com:9090/",
		overHTTP + "forge: {kind: gitea, apiURL: 'https://git.example.com/admin'}":       "git.example.com/admin/",
		overHTTP + "forge: {kind: gitea, apiURL: 'https://git.example.com/platform/..'}": "plain names",
		overHTTP + "forge: {kind: github, apiURL: 'https://api.example.com/api/v3/x'}":   "api.example.com/",
		overHTTP + "forge: {kind: github, apiURL: 'https://api.github.com'}":             "github.com/platform/fleet",
		overHTTP + "forge: {apiURL: 'https://example.org'}":                              "apiURL is example.org,",
		azure + "forge: {apiURL: 'https://dev.azure.com/other'}":                         "dev.azure.com/other/",
		"url: 'ssh://ssh.example.com:2222/platform/fleet', forge: {kind: gitea}":         "is ssh.example.com/",
		// The API takes only the last two names of these.
		"url: 'https://github.com/acme/other/fleet', forge: {}":                 "is github.com/other/fleet,",
		"url: 'git@git.example.com:platform/other/fleet', forge: {kind: gitea}": "is git.example.com/other/fleet,",
	} {
		g := NewWithT(t)
		expectRepositoryVerdict(g, set.CheckProvider(parseProvider(g, spec)), cause, spec)
	}
}

func TestAGitHubAppsAPIMustBeAllowedToo(t *testing.T) {
	set := allowing("github.com/acme/*", "git.example.com/acme/*", "acme.ghe.com/acme/*", "tokens.example.com/github")
	for root, cause := range map[string]string{
		"https://api.github.com":              "",
		"https://api.acme.ghe.com":            "",
		"https://git.example.com/api/v3":      "",
		"https://tokens.example.com/github":   "",
		"https://api.github.com:8443":         "is github.com:8443/acme/fleet,",
		"https://api.other.ghe.com":           "is other.ghe.com/acme/fleet,",
		"https://git.example.com/x/api/v3":    "is git.example.com/x/acme/fleet,",
		"https://git.example.com/../api/v3":   "plain names",
		"https://tokens.example.com/github/x": "githubAppBaseURL is tokens.example.com/",
	} {
		g := NewWithT(t)
		repository, err := remote.ParseURL("https://github.com/acme/fleet.git")
		g.Expect(err).NotTo(HaveOccurred())
		parsed, err := url.Parse(root)
		g.Expect(err).NotTo(HaveOccurred())
		expectRepositoryVerdict(g, set.CheckGitHubApp(repository, *parsed), cause, root)
	}
}

func TestRequireSigning(t *testing.T) {
	g := NewWithT(t)
	set := Set{Restrictions: []Restriction{{Name: "signed", Spec: fleetapi.GitRestrictionSpec{RequireSigning: true}}}}
	const address = "url: 'https://git.example.com/a/../fleet', "
	g.Expect(set.CheckProvider(parseProvider(g, address+"commit: {signing: {secretRef: {name: key}}}"))).To(Succeed())
	g.Expect(set.CheckProvider(parseProvider(g, address))).
		To(MatchError(HavePrefix("refused by the GitRestriction signed, spec.requireSigning: ")))
}
