package rewrite

import (
	"strings"

	"github.com/distribution/reference"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/references"
)

// renameImage replaces whole components at the start of an image's full name. That of nginx is
// docker.io/library/nginx.
func (m *mapper) renameImage(holder manifest.ID, image string) string {
	name, version := references.SplitImage(image)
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
