package policy

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestFaultyOptionsAreRefused(t *testing.T) {
	allow := func(registries ...string) Options {
		return Options{Images: &ImageOptions{AllowedRegistries: append([]string{}, registries...)}}
	}
	for want, options := range map[string]Options{
		`podSecurity: the level "strict" must be one of`: {PodSecurity: &PodSecurityOptions{Level: "strict"}},
		`podSecurity: the version "2" must be`:           {PodSecurity: &PodSecurityOptions{"baseline", "2"}},
		`images: set at least one of`:                    {Images: &ImageOptions{}},
		`images: allowedRegistries is empty`:             allow(),
		`"https://ghcr.io" is no registry`:               allow("https://ghcr.io"),
		`"shop" does not start with a registry's host`:   allow("shop"),
		`"ghcr.io/sh*" may have a * only`:                allow("ghcr.io/sh*"),
	} {
		_, err := New(options)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
