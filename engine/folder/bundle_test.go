package folder

import (
	"strings"
	"testing"
)

func TestNeighboursInABundleKeepTheirBytes(t *testing.T) {
	first := "# The shop.\n\n" + byHand(configMaps, "first") + "data:\n    k: |\n        ---\n        text  \n\n"
	const marker = "--- # the middle\n"
	middle := marker + byHand(configMaps, "middle")
	last := "---\n# Only a comment.\n---\n" + byHand(configMaps, "last")
	for name, c := range map[string]struct {
		put, remove string
		want        string
	}{
		"an update": {put: "middle", want: first + strings.Replace(middle, "shop}\n", "shop}\ndata:\n  k: live\n", 1) + last},
		"an insert": {put: "new", want: first + middle + last + "---\n" + live(configMaps, "new").YAML()},
		"a delete":  {remove: "middle", want: first + last},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			f := open(t, Layout{}, contents{"all.yaml": strings.ReplaceAll(first+middle+last, "\n", lineEnd)})
			if c.put != "" {
				put(t, f, live(configMaps, c.put))
			} else {
				err := f.Apply([]Change{{Object: live(configMaps, c.remove), Delete: true}})[0].Err
				check(t, err)
			}
			if got, want := read(t, f)["all.yaml"], strings.ReplaceAll(c.want, "\n", lineEnd); got != want {
				t.Errorf("%s:\n got %q\nwant %q", name, got, want)
			}
		}
	}
}

func TestASecretLeavesItsBundle(t *testing.T) {
	neighbour := byHand(configMaps, "a")
	f := open(t, Layout{}, contents{"all.yaml": neighbour + "---\n" + byHand(secrets, "db")})
	err := f.Apply([]Change{{Object: live(secrets, "db")}})[0].Err
	check(t, err)
	if got := read(t, f); got["all.yaml"] != neighbour || !strings.Contains(got["shop/secrets/db.sops.yaml"], "ENC[") {
		t.Errorf("got %q", got)
	}
}
