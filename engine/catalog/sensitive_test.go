package catalog

import (
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestSensitiveTypes(t *testing.T) {
	names := Sensitive("example.com/credentials", "policies", "/secrets")
	if len(names) != len(Sensitive())+2 {
		t.Errorf("a name is missing or repeated in %q", names)
	}
	for _, c := range []struct {
		group, resource, kind string
		want                  bool
	}{
		{"", "secrets", "Secret", true},
		{"route.openshift.io", "routes", "Route", true},
		{"oauth.openshift.io", "oauthclients", "OAuthClient", true},
		{"dex.coreos.com", "signingkeies", "SigningKey", true},
		{"example.com", "credentials", "Credential", true},
		{"any.example.com", "policies", "Policy", true},
		{"", "configmaps", "ConfigMap", false},
		{"serving.knative.dev", "routes", "Route", false},
		{"user.openshift.io", "users", "User", false},
		{"other.example.com", "credentials", "Credential", false},
	} {
		byResource := names.Has(Type{Group: c.group, Resource: c.resource})
		byKind := names.HasKind(schema.GroupKind{Group: c.group, Kind: c.kind})
		if byResource != c.want || byKind != c.want {
			t.Errorf("%s/%s: Has is %v and HasKind %v, want %v", c.group, c.resource, byResource, byKind, c.want)
		}
	}
}

func TestTheManualListsEverySensitiveType(t *testing.T) {
	page, err := os.ReadFile("../../docs/encryption.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, typ := range sensitiveTypes {
		listed := false
		for line := range strings.Lines(string(page)) {
			listed = listed || strings.Contains(line, typ.group) && strings.Contains(line, "`"+typ.resource+"`")
		}
		if !listed {
			t.Errorf("docs/encryption.md lacks %s/%s", typ.group, typ.resource)
		}
	}
}
