package join

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/providers/token"
)

func TestDecideRestore(t *testing.T) {
	const noSecret, joined, theUsers = "", "true", "no"
	for name, test := range map[string]struct {
		cluster, annotation, secret string
		allow                       *bool
		want                        restoreChange
		refusal                     string
	}{
		"off by default":             {cluster: "east", want: leaveRestoreAlone},
		"switched on":                {cluster: "east", allow: new(true), want: makeRestoreAccount},
		"switched off":               {"east", "restore-east", joined, new(false), removeRestoreAccount, ""},
		"kept by the next join":      {"east", "restore-east", joined, nil, makeRestoreAccount, ""},
		"a lost Secret comes back":   {"east", "restore-east", noSecret, nil, makeRestoreAccount, ""},
		"switched off by hand":       {"east", "", joined, nil, leaveRestoreAlone, ""},
		"the user's own account":     {"east", "mine", noSecret, nil, leaveRestoreAlone, ""},
		"the same, with join's name": {"east", "restore-east", theUsers, nil, leaveRestoreAlone, ""},
		"another's Secret is there":  {"east", "", theUsers, new(true), 0, "was not made by backflow join"},
		"a long name":                {strings.Repeat("a", 246), "", noSecret, new(true), 0, "at most 245 characters"},
	} {
		g := NewWithT(t)
		current := newMembership("hub", test.cluster)
		current.Provider.Annotations = map[string]string{token.RestoreSecretAnnotation: test.annotation}
		if test.secret != noSecret {
			current.RestoreSecret.UID = "uid"
			current.RestoreSecret.Labels = map[string]string{token.JoinedLabel: test.secret}
		}
		got, err := decideRestore(current, test.allow)
		if test.refusal != "" {
			g.Expect(err).To(MatchError(ContainSubstring(test.refusal)), name)
			continue
		}
		g.Expect(got, err).To(Equal(test.want), name)
	}
}
