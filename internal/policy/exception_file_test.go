package policy

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestParseExceptions(t *testing.T) {
	want := Exceptions{{Name: "api", Reason: "moving", Expires: time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)}}
	const item = "{name: api, reason: moving, expires: 2027-03-01}"
	for _, text := range []string{
		"- " + item,
		"\uFEFF# Ours\r\n---\r\n- name: api\r\n  reason: moving\r\n  expires: 2027-03-01T00:00:00Z\r\n",
		`[{"name": "api", "reason": "moving", "expires": "2027-03-01"}]`,
		"kind: ConfigMap\n---\nkind: PolicyCheck\nspec: {exceptions: [" + item + "]}\n",
	} {
		NewWithT(t).Expect(ParseExceptions("e.yaml", text)).To(Equal(want), text)
	}
}

func TestParseExceptionsNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "neither a list",
		"name: api":            "neither a list",
		"kind: ConfigMap":      "neither a list",
		"- [":                  "e.yaml:1: ",
		"- {name: a, name: b}": "already set",
		"- {title: a, reason: b, expires: 2027-03-01}":  `exceptions[0]: json: unknown field "title"`,
		"- {name: a, reason: b}":                        "exceptions[0]: it has no expiry",
		`- {name: a, reason: b, expires: "2027-02-30"}`: `exceptions[0]: expires: "2027-02-30" is no date`,
		"- {reason: b, expires: 2027-03-01}":            "it would cover every finding",
	} {
		_, err := ParseExceptions("e.yaml", text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), text)
	}
}

func TestParseExceptionsQuotesNoValueOfASecret(t *testing.T) {
	for _, value := range []string{"*" + canary, "{{ " + canary + " }}", "!!int " + canary} {
		_, err := ParseExceptions("e.yaml", "[]\n---\nkind: Secret\nstringData:\n  password: "+value+"\n")
		NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("e.yaml:2: "), Not(ContainSubstring(canary)))))
	}
}
