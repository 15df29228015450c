package restriction

import (
	"errors"
	"strings"
	"testing"

	"filippo.io/age"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// setOfSpecs returns the restrictions a, b and so on of the namespace shop. Each spec is the entries of a YAML map.
func setOfSpecs(t *testing.T, specs ...string) Set {
	set := Set{Namespace: "shop"}
	for i, spec := range specs {
		r := Restriction{Name: string(rune('a' + i))}
		NewWithT(t).Expect(yaml.UnmarshalStrict([]byte("{"+spec+"}"), &r.Spec)).To(Succeed())
		set.Restrictions = append(set.Restrictions, r)
	}
	return set
}

// refusingField returns "restriction/field" for a refusal, and "" for nil.
func refusingField(err error) string {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return refusal.Restriction + "/" + refusal.Field
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func TestWhichTargetsAreAllowed(t *testing.T) {
	const branches, paths = "allowedBranches: [main, 'live/{namespace}']", "allowedPaths: ['teams/{namespace}/**']"
	const reviewed = "requirePullRequest: true"
	for name, test := range map[string]struct {
		specs        []string
		branch, path string
		pullRequest  bool
		want         string
	}{
		"no field":                    {[]string{""}, "any", ".", false, ""},
		"the tenant's branch":         {[]string{branches}, "live/shop", ".", false, ""},
		"another tenant's branch":     {[]string{branches}, "live/bank", ".", false, "a/allowedBranches"},
		"a branch in another case":    {[]string{branches}, "Main", ".", false, "a/allowedBranches"},
		"an empty list":               {[]string{"allowedBranches: []"}, "main", ".", false, "a/allowedBranches"},
		"the tenant's folder":         {[]string{paths}, "main", "teams/shop", false, ""},
		"a folder inside it":          {[]string{paths}, "main", "teams/shop/eu/prod", false, ""},
		"the folder around it":        {[]string{paths}, "main", "teams", false, "a/allowedPaths"},
		"a folder that starts alike":  {[]string{paths}, "main", "teams/shop-2", false, "a/allowedPaths"},
		"the placeholder as a folder": {[]string{paths}, "main", "teams/{namespace}", false, "a/allowedPaths"},
		"the root under *":            {[]string{"allowedPaths: ['*']"}, "main", ".", false, "a/allowedPaths"},
		"the root under **":           {[]string{"allowedPaths: ['**']"}, "main", ".", false, ""},
		"the root by its name":        {[]string{"allowedPaths: ['.']"}, "main", ".", false, ""},
		"a folder under the root's":   {[]string{"allowedPaths: ['.']"}, "main", "x", false, "a/allowedPaths"},
		"a pattern that starts ./":    {[]string{"allowedPaths: ['./teams/*/']"}, "main", "teams/x", false, ""},
		"a malformed pattern":         {[]string{"allowedPaths: ['**', '[']"}, "main", "x", false, "a/allowedPaths"},
		"one of two refuses":          {[]string{branches, paths}, "main", "x", false, "b/allowedPaths"},
		"no pull request":             {[]string{reviewed}, "main", ".", false, "a/requirePullRequest"},
		"a pull request":              {[]string{reviewed, branches}, "main", ".", true, ""},
		"a pull request's base":       {[]string{branches}, "prod", ".", true, "a/allowedBranches"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := api.GitTargetSpec{Branch: test.branch}
			if test.pullRequest {
				spec.PullRequest = &api.PullRequestOptions{}
			}
			err := setOfSpecs(t, test.specs...).CheckTarget(spec, test.path)
			NewWithT(t).Expect(refusingField(err)).To(Equal(test.want))
		})
	}
}

func TestWhichRecipientsAreEnough(t *testing.T) {
	const (
		sshKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHsKLqeplhpW+uObz5dvMgjz1OxfM/XXUB+VHtZ6isGN"
		kmsKey = "arn:aws:kms:eu-west-1:123456789012:key/platform"
	)
	identity, err := age.GenerateX25519Identity()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	ageKey := identity.Recipient().String()
	for name, test := range map[string]struct {
		required, has []string
		allowed       bool
	}{
		"all, and one more":          {[]string{ageKey, kmsKey}, []string{kmsKey, sshKey, ageKey}, true},
		"one of two":                 {[]string{ageKey, kmsKey}, []string{ageKey}, false},
		"a line break after the key": {[]string{ageKey + "\r\n"}, []string{ageKey}, true},
		"another comment":            {[]string{sshKey + " platform"}, []string{sshKey + " our admins"}, true},
		"the key as a comment":       {[]string{ageKey}, []string{sshKey + " " + ageKey}, false},
		"a private key is required":  {[]string{identity.String()}, []string{ageKey}, false},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			set := setOfSpecs(t, "")
			set.Restrictions[0].Spec.RequireEncryptionTo = test.required
			err := set.CheckRecipients(test.has)
			if test.allowed {
				g.Expect(err).NotTo(HaveOccurred())
				return
			}
			g.Expect(refusingField(err)).To(Equal("a/requireEncryptionTo"))
			g.Expect(err.Error()).NotTo(ContainSubstring("AGE-SECRET-KEY"))
		})
	}

	t.Run("sealed files", func(t *testing.T) {
		g := NewWithT(t)
		set := setOfSpecs(t, "requireEncryptionTo: ['"+kmsKey+"']", "requireEncryptionTo: ['"+sshKey+" platform']")
		g.Expect(set.RequiredRecipients()).To(Equal([]string{kmsKey, sshKey}))
		g.Expect(set.CheckSealedFiles(map[string][]string{ageKey: {"no-longer-required"}}, "")).To(Succeed())
		err := set.CheckSealedFiles(map[string][]string{sshKey: strings.Fields("1 2 3 4 5 6")}, "seal them")
		g.Expect(refusingField(err)).To(Equal("b/requireEncryptionTo"))
		g.Expect(err.Error()).To(And(ContainSubstring("6 sealed file(s)"), HaveSuffix("seal them: 1, 2, 3, 4, 5")))
	})

	t.Run("a malformed recipient in the restriction's status", func(t *testing.T) {
		spec := setOfSpecs(t, "requireEncryptionTo: ["+ageKey+", age1nope]").Restrictions[0].Spec
		NewWithT(t).Expect(CheckSpec(spec)).To(MatchError(HavePrefix("spec.requireEncryptionTo: item 1 is neither")))
	})
}
