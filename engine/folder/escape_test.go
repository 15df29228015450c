package folder

import (
	"path"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/folder/render"
)

func TestCleanPath(t *testing.T) {
	for p, want := range map[string]string{
		".": ".", "./": ".", "clusters/live/": "clusters/live", "./a//b": "a/b", ".config/é": ".config/é", "console": "console",
		"": "", "/a": "", "..": "", "a/../b": "", ".git": "", "a/.GIT/b": "", "GIT~1": "", ".git ": "", ".g\u200cit": "",
		`a\b`: "", "c:": "", "a\nb": "", "a.": "", "nul": "", "COM1.d": "", strings.Repeat("a", 256): "",
	} {
		if got, err := CleanPath(p); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", p, got, err)
		}
	}
}

// Changing one of these would give folders that exist a second style of name.
func TestEscapingIsStable(t *testing.T) {
	for name, want := range map[string]string{
		"web": "web.yaml", "ops_read": "ops_read.yaml", "tls.example.com": "tls.example.com.yaml", "a@b+c": "a@b+c.yaml",
		"ops:read": "ops-read~1763807565.yaml", "kustomization": "kustomization~f3b1702140.yaml",
	} {
		if got := fileName(name, false); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestEveryNameGetsAPortablePathOfItsOwn(t *testing.T) {
	long := strings.Repeat("a", 252)
	names := []string{"ops:read", "ops-read", "ops_read", "OPS_READ", "Ops_read", "ops?read", `ops\read`, "ops read", "ops\nread",
		"con", "CON", "nul.x", "com1", ".git", "git~1", ".gitignore", ".sops", "...", "a", "a.", "a ", "a.sops", "a.sops.sops", "a.yaml",
		"kustomization", "Kustomization", "kustomization.yaml", "é", "e\u0301", long + "a", long + "b", long[:250], long[:246], strings.Repeat("é", 200),
		strings.TrimSuffix(fileName("ops:read", false), ".yaml")}
	for _, layout := range []template{builtInTemplate, "{name}/object{sensitiveSuffix}", "{kind} {group}/{name}{sensitiveSuffix}"} {
		owners := map[string]string{}
		for _, name := range names {
			for _, sensitive := range []bool{false, true} {
				got := layout.expand(live(configMaps, name), sensitive)
				if clean, err := CleanPath(got); clean != got {
					t.Fatalf("%s gives %q for %q: %v", layout, got, name, err)
				}
				folded := strings.ToLower(got)
				if strings.Contains("/"+got, "/.") || render.IsKustomization(folded) || render.IsKustomization(path.Dir(folded)) ||
					!isYAML(got) || strings.HasSuffix(got, ".sops.yaml") != sensitive {
					t.Errorf("%s gives %q for %q, which a tool would mistake", layout, got, name)
				}
				if other, taken := owners[folded]; taken {
					t.Errorf("%s gives %q for both %q and %q", layout, got, other, name)
				}
				owners[folded] = name
			}
		}
	}
}
