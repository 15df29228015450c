// Package chart gives the binary the chart's CRDs. It is here because go:embed
// cannot reach above its own folder.
package chart

import "embed"

// CRDs holds crds/*.yaml.
//
//go:embed crds/*.yaml
var CRDs embed.FS
