package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/references"
)

// The rules of the check are named after its options.
const (
	ruleAllowedRegistries = "allowedRegistries"
	ruleRequireDigest     = "requireDigest"
	ruleForbidLatest      = "forbidLatest"
)

// imagesCheck judges the names of container images. It asks no registry.
type imagesCheck struct {
	registries                  []registry
	requireDigest, forbidLatest bool
}

func newImages(options ImageOptions) (Check, error) {
	switch {
	case options.AllowedRegistries != nil && len(options.AllowedRegistries) == 0:
		return nil, errors.New("allowedRegistries is empty; name a registry, or leave the list out")
	case options.AllowedRegistries == nil && !options.RequireDigest && !options.ForbidLatest:
		return nil, errors.New("set at least one of allowedRegistries, requireDigest and forbidLatest")
	}
	c := imagesCheck{requireDigest: options.RequireDigest, forbidLatest: options.ForbidLatest}
	for _, text := range options.AllowedRegistries {
		r, err := parseRegistry(text)
		if err != nil {
			return nil, fmt.Errorf("allowedRegistries: %w", err)
		}
		c.registries = append(c.registries, r)
	}
	return c, nil
}

func (imagesCheck) Name() string { return CheckImages }

// AppliesTo takes any custom resource, since one may embed a Pod's spec.
func (imagesCheck) AppliesTo(id manifest.ID) bool {
	// The images in a Kyverno policy are patterns.
	return references.IsKnownToHaveImages(id) || id.Group != "kyverno.io" &&
		manifest.IsCustom(&catalog.Type{Group: id.Group}) && !catalog.IsDerived(objects.KindOf(id))
}

func (c imagesCheck) Judge(_ context.Context, o *Object, _ Folder) (findings []Finding) {
	if o.Sensitive {
		if references.IsKnownToHaveImages(o.ID) || hasContainers(mapAt(o.Written(), "spec")) {
			return valuesAreMasked()
		}
		return nil
	}
	references.FindImages(o.Written(), func(at references.Path, image string) {
		for _, finding := range c.judgeImage(image) {
			finding.Field = at.String()
			// A new tag that breaks the same rule is the same finding.
			finding.Subject = finding.Field
			if at.HasIndex() {
				finding.Subject, _ = references.SplitImage(image)
			}
			findings = append(findings, finding)
		}
	})
	return findings
}

// hasContainers reads a masked spec, whose maps keep their keys.
func hasContainers(fields manifest.Map) bool {
	for key := range fields {
		if key == "containers" || hasContainers(mapAt(fields, key)) {
			return true
		}
	}
	return false
}

func (c imagesCheck) judgeImage(image string) (findings []Finding) {
	judge := func(rule string, parseErr error, isBroken func() bool, problem string) {
		switch {
		case parseErr != nil:
			message := fmt.Sprintf("%q is not the name of an image: %v", image, parseErr)
			findings = append(findings, Finding{Result: Unknown, Rule: rule, Message: message})
		case isBroken():
			message := "the image " + image + " " + problem
			findings = append(findings, Finding{Result: Fail, Rule: rule, Message: message})
		}
	}
	named, err := reference.ParseNormalizedNamed(image)
	_, hasDigest := named.(reference.Digested)
	if c.requireDigest {
		judge(ruleRequireDigest, err, func() bool { return !hasDigest }, "has no digest")
	}
	if c.forbidLatest && !hasDigest {
		if tagged, hasTag := named.(reference.Tagged); hasTag {
			judge(ruleForbidLatest, err, func() bool { return tagged.Tag() == "latest" }, "has the tag latest")
		} else {
			judge(ruleForbidLatest, err, func() bool { return true }, "has no tag, which means latest")
		}
	}
	if c.registries == nil {
		return findings
	}
	if err != nil {
		// A Flux variable in place of the tag leaves the registry known.
		name, _ := references.SplitImage(image)
		named, err = reference.ParseNormalizedNamed(name)
	}
	judge(ruleAllowedRegistries, err, func() bool {
		return !slices.ContainsFunc(c.registries, func(r registry) bool { return r.has(named) })
	}, "is not from an allowed registry")
	return findings
}

// registry is an entry of allowedRegistries.
type registry struct {
	host, path string
	// anySubdomain is true for a host that was written after "*.".
	anySubdomain bool
}

func parseRegistry(text string) (registry, error) {
	prefix, anySubdomain := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(text), "/*"), "*.")
	if strings.Contains(prefix, "*") {
		return registry{}, fmt.Errorf("%q may have a * only as in *.example.com or ghcr.io/shop/*", text)
	}
	prefix, err := references.NormalizeRegistry(prefix)
	host, path, _ := strings.Cut(prefix, "/")
	return registry{host: host, path: path, anySubdomain: anySubdomain}, err
}

// has compares whole components, so that ghcr.io/shop does not allow ghcr.io/shopping.
func (r registry) has(image reference.Named) bool {
	host, path := strings.ToLower(reference.Domain(image)), reference.Path(image)
	isHost := host == r.host
	if r.anySubdomain {
		isHost = strings.HasSuffix(host, "."+r.host)
	}
	return isHost && (r.path == "" || path == r.path || strings.HasPrefix(path, r.path+"/"))
}
