package folder

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const builtInTemplate template = "{namespaceOrCluster}/{group}/{resource}/{name}{sensitiveSuffix}"

// Layout holds the path templates for new documents. The zero value has none.
type Layout struct {
	// ByType is keyed like v1/configmaps or apps/v1/deployments.
	ByType  map[string]string
	Default string
}

type template string

var (
	variablePattern = regexp.MustCompile(`\{[^{}]*\}`)
	typeKeyPattern  = regexp.MustCompile(`^([a-z0-9.-]+/)?[a-z0-9]+/[a-z0-9-]+$`)
)

// Validate returns the first mistake in the templates. With encrypted, Secrets
// are written, and so need a way that leads to no bundle.
func (l Layout) Validate(sensitive catalog.Names, encrypted bool) error {
	const remedy = "could put several sensitive objects in one file; use {namespace} and {name}"
	for _, key := range slices.Sorted(maps.Keys(l.ByType)) {
		t := template(l.ByType[key])
		if !typeKeyPattern.MatchString(key) {
			return fmt.Errorf("byType: write the key %q like v1/configmaps or apps/v1/deployments", key)
		}
		if err := t.validate(); err != nil {
			return fmt.Errorf("byType[%s]: %w", key, err)
		}
		parts := strings.Split("/"+key, "/")
		typ := catalog.Type{Group: parts[len(parts)-3], Resource: parts[len(parts)-1], Namespaced: key == "v1/secrets"}
		// A template for another well-known type is passed over instead. It may be older than that
		// knowledge, or be shared with clusters that do not serve the type.
		passedOver := key != "v1/secrets" && catalog.Sensitive().Has(typ)
		if sensitive.Has(typ) && !passedOver && !t.separatesNames(typ) {
			return fmt.Errorf("byType[%s] %s", key, remedy)
		}
	}
	if l.Default == "" {
		return nil
	}
	t := template(l.Default)
	if err := t.validate(); err != nil {
		return fmt.Errorf("default: %w", err)
	}
	safe := t.separatesNames(catalog.Type{Namespaced: true}) && t.has("resource", "kind", "sensitiveSuffix")
	if encrypted && l.ByType["v1/secrets"] == "" && !safe {
		return fmt.Errorf("default %s and {resource}, or give v1/secrets a template in byType", remedy)
	}
	return nil
}

// PerVersion reports whether each version of a type has documents of its own.
func (l Layout) PerVersion(t catalog.Type) bool {
	return l.anyVersioned() && template(cmp.Or(l.ByType[t.String()], l.Default)).has("version", "apiVersion")
}

func (l Layout) anyVersioned() bool {
	for _, t := range l.ByType {
		if template(t).has("version", "apiVersion") {
			return true
		}
	}
	return template(l.Default).has("version", "apiVersion")
}

func (t template) has(variables ...string) bool {
	return t != "" && slices.ContainsFunc(variables, func(v string) bool { return strings.Contains(string(t), "{"+v+"}") })
}

// separatesNames reports whether two objects of a type get two paths.
func (t template) separatesNames(typ catalog.Type) bool {
	return t.has("name") && (!typ.Namespaced || t.has("namespace", "namespaceOrCluster"))
}

func (t template) validate() error {
	probe := &manifest.Object{Type: &catalog.Type{}}
	for _, variable := range variablePattern.FindAllString(string(t), -1) {
		if _, known := valueOf(variable, probe, false); !known {
			return fmt.Errorf("%s is not a variable; see the placement page of the manual", variable)
		}
	}
	literal := variablePattern.ReplaceAllString(strings.ReplaceAll(string(t), "{sensitiveSuffix}", "x.yaml"), "x")
	if strings.ContainsAny(literal, "{}") {
		return errors.New("a brace has no partner")
	}
	if !strings.HasSuffix(literal, ".yaml") && !strings.HasSuffix(literal, ".yml") {
		return errors.New("it must end in .yaml, .yml or {sensitiveSuffix}")
	}
	_, err := CleanPath(literal)
	return err
}

func valueOf(variable string, obj *manifest.Object, sensitive bool) (string, bool) {
	switch variable {
	case "{name}":
		return escapeName(obj.Name), true
	case "{namespace}":
		return obj.Namespace, true
	case "{namespaceOrCluster}":
		return cmp.Or(obj.Namespace, "_cluster"), true
	case "{resource}":
		return obj.Type.Resource, true
	case "{group}", "{groupPath}":
		return obj.Type.Group, true
	case "{version}":
		return obj.Type.Version, true
	case "{apiVersion}":
		return obj.Type.APIVersion(), true
	case "{kind}":
		return obj.Type.Kind, true
	case "{scope}":
		if obj.Type.Namespaced {
			return "namespaced", true
		}
		return "cluster", true
	case "{sensitiveSuffix}":
		return suffix(sensitive), true
	}
	return "", false
}

func suffix(sensitive bool) string {
	if sensitive {
		return ".sops.yaml"
	}
	return ".yaml"
}

func (t template) expand(obj *manifest.Object, sensitive bool) string {
	expanded := variablePattern.ReplaceAllStringFunc(string(t), func(variable string) string {
		value, _ := valueOf(variable, obj, sensitive)
		return value
	})
	segments := strings.Split(strings.TrimPrefix(path.Clean("/"+expanded), "/"), "/")
	for i, segment := range segments {
		segments[i] = escapeSegment(segment, i == len(segments)-1, sensitive)
	}
	return path.Join(segments...)
}
