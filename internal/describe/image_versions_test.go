package describe

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestImageVersionsTellImagesApart(t *testing.T) {
	digest := func(digit string) string { return "@sha256:" + strings.Repeat(digit, 64) }
	for _, test := range []struct {
		images     []string
		repository string
		versions   []string
	}{
		{[]string{"host:5000/api:1", "host:5000/api:2", "host:5000/api:1"}, "host:5000/api", []string{"1", "2", "1"}},
		{[]string{"api:1" + digest("a"), "api" + digest("b")}, "api", []string{"1", "@bbbbbbb"}},
		{[]string{"api:1" + digest("a"), "api:1" + digest("b")}, "api", []string{"1@aaaaaaa", "1@bbbbbbb"}},
		{[]string{"a/api:1", "b/api:1"}, "", []string{"a/api:1", "b/api:1"}},
		{[]string{"api", "api:latest"}, "", []string{"api", "api:latest"}},
	} {
		g := NewWithT(t)
		repository, versions := ImageVersions(test.images)
		g.Expect(repository).To(Equal(test.repository))
		for i, image := range test.images {
			g.Expect(versions).To(HaveKeyWithValue(image, test.versions[i]))
		}
	}
}
