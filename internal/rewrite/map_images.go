package rewrite

import (
	"fmt"
	"strings"

	"github.com/distribution/reference"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// normalizeRegistry takes a registry's host, and perhaps the start of a path.
func normalizeRegistry(prefix string) (string, error) {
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

// renameImage replaces whole components at the start of an image's full name. That of nginx is
// docker.io/library/nginx.
func (m *mapper) renameImage(holder manifest.ID, image string) string {
	name, version := splitImage(image)
	named, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		m.unreadImages[holder.String()] = true
		return image
	}
	full := strings.ToLower(named.Name())
	e := m.match(registry, func(from string) bool { return full == from || strings.HasPrefix(full, from+"/") })
	if e == nil || e.from == e.to {
		return image
	}
	return e.to + full[len(e.from):] + version
}

// splitImage cuts off the tag and the digest. They are not parsed, since they often are a Flux variable.
func splitImage(image string) (name, version string) {
	name, _, _ = strings.Cut(image, "@")
	lastComponent := strings.LastIndexByte(name, '/') + 1
	if colon := strings.IndexByte(name[lastComponent:], ':'); colon >= 0 {
		name = name[:lastComponent+colon]
	}
	return name, image[len(name):]
}
