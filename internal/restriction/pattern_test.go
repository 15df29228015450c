package restriction

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestMatchAny(t *testing.T) {
	for pattern, names := range map[string]map[string]bool{
		"main":                  {"main": true, "Main": false, "main/a": false},
		"*":                     {"a": true, "a/b": false, "": false},
		"**":                    {"a": true, "a/b": true, "": true},
		"teams/{namespace}/**":  {"teams/pay": true, "teams/pay/a/b": true, "teams/payroll": false, "teams": false},
		"**/{namespace}-[0-9]?": {"pay-1a": true, "a/b/pay-1a": true, "a/pay-1a/b": false, "pay-aa": false},
		// A search that backtracks would never end.
		strings.Repeat("**/a/", 50) + "b": {strings.Repeat("a/", 200): false, strings.Repeat("a/", 200) + "b": true},
	} {
		for name, want := range names {
			NewWithT(t).Expect(MatchAny([]string{"other", pattern}, "pay", name)).
				To(Equal(want), "%s %s", pattern, name)
		}
	}
	for _, malformed := range []string{"[", "a/[/]", `a\`, "a**", "{Namespace}", "{a,b}"} {
		NewWithT(t).Expect(MatchAny([]string{"main", malformed}, "pay", "main")).Error().To(HaveOccurred(), malformed)
	}
}
