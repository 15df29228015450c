package references

import (
	"fmt"
	"strings"

	"github.com/distribution/reference"
)

// NormalizeRegistry takes a registry's host, and perhaps the start of a path.
func NormalizeRegistry(prefix string) (string, error) {
	prefix = strings.TrimSuffix(prefix, "/")
	// The library parses only whole names. With two more components, it adds no library/ to one of Docker Hub.
	const rest = "/some/image"
	named, err := reference.ParseNormalizedNamed(prefix + rest)
	if err != nil {
		return "", fmt.Errorf("%q is no registry; write one such as ghcr.io or ghcr.io/shop, with no scheme or tag",
			prefix)
	}
	if first, _, _ := strings.Cut(prefix, "/"); !strings.ContainsAny(first, ".:") && first != "localhost" {
		return "", fmt.Errorf("%q does not start with a registry's host; Docker Hub's is docker.io", prefix)
	}
	return strings.TrimSuffix(named.Name(), rest), nil
}

// SplitImage cuts off the tag and the digest. They are not parsed, since they often are a Flux variable.
func SplitImage(image string) (name, version string) {
	name, _, _ = strings.Cut(image, "@")
	lastComponent := strings.LastIndexByte(name, '/') + 1
	if colon := strings.IndexByte(name[lastComponent:], ':'); colon >= 0 {
		name = name[:lastComponent+colon]
	}
	return name, image[len(name):]
}
