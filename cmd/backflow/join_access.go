package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/access"
)

// namespaceEdit is what --allow-namespace says about one hub namespace.
type namespaceEdit struct {
	namespace string
	remove    bool
	// sources are the source namespaces of its grant, or nil if it gets none.
	sources []string
}

// parseNamespaceEdits reads the values of --allow-namespace. Each is a list of NAME and NAME-, or a list of grants,
// in which a name without = is one more source namespace of the grant before it.
func parseNamespaceEdits(values []string) (edits []namespaceEdit, _ error) {
	for _, value := range values {
		if value == "" {
			continue
		}
		items := strings.Split(value, ",")
		hasGrants := strings.Contains(value, "=")
		if hasGrants && !strings.Contains(items[0], "=") {
			return nil, fmt.Errorf("--allow-namespace %q: it is not clear whether %q is part of the grant; "+
				"give it an --allow-namespace of its own", value, items[0])
		}
		for _, item := range items {
			var names []string
			switch namespace, source, startsGrant := strings.Cut(item, "="); {
			case startsGrant:
				names = []string{namespace, source}
				edits = append(edits, namespaceEdit{namespace: namespace, sources: []string{source}})
			case hasGrants:
				names = []string{item}
				grant := &edits[len(edits)-1]
				grant.sources = append(grant.sources, item)
			default:
				namespace, remove := strings.CutSuffix(item, "-")
				names = []string{namespace}
				edits = append(edits, namespaceEdit{namespace: namespace, remove: remove})
			}
			if slices.ContainsFunc(names, func(name string) bool { return len(validation.IsDNS1123Label(name)) > 0 }) {
				return nil, fmt.Errorf("--allow-namespace %q: write a namespace's exact name, "+
					"NAME=SOURCE,SOURCE for a grant, or NAME- to remove one", value)
			}
		}
	}
	return edits, nil
}

// applyNamespaceEdits changes only what a spec says of the edits' namespaces. A grant replaces the one that its
// namespace had, so that joining again can narrow it; several in one command add up.
func applyNamespaceEdits(spec *api.ClusterProviderSpec, edits []namespaceEdit) {
	granted := map[string][]string{}
	for _, edit := range edits {
		switch name := edit.namespace; {
		case edit.remove:
			removeNamespace(spec, name)
			delete(granted, name)
		case edit.sources != nil:
			// It leaves allowedNamespaces too, so that deleting the grant later does not give it more.
			removeNamespace(spec, name)
			granted[name] = append(granted[name], edit.sources...)
			spec.Grants = append(spec.Grants, api.Grant{
				Namespaces:       api.NamespaceMatcher{Names: []string{name}},
				SourceNamespaces: api.NamespaceMatcher{Names: sortedSet(granted[name])},
			})
		case spec.AllowedNamespaces == nil:
			spec.AllowedNamespaces = &api.NamespaceMatcher{Names: []string{name}}
		case !slices.Contains(spec.AllowedNamespaces.Names, name):
			spec.AllowedNamespaces.Names = append(spec.AllowedNamespaces.Names, name)
		}
	}
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// removeNamespace takes a hub namespace's name out of allowedNamespaces and of every grant.
func removeNamespace(spec *api.ClusterProviderSpec, namespace string) {
	isIt := func(name string) bool { return name == namespace }
	if allowed := spec.AllowedNamespaces; allowed != nil {
		allowed.Names = slices.DeleteFunc(allowed.Names, isIt)
	}
	var kept []api.Grant
	for _, grant := range spec.Grants {
		named := slices.Contains(grant.Namespaces.Names, namespace)
		grant.Namespaces.Names = slices.DeleteFunc(grant.Namespaces.Names, isIt)
		if !named || !matchesNothing(&grant.Namespaces) {
			kept = append(kept, grant)
		}
	}
	spec.Grants = kept
}

func matchesNothing(m *api.NamespaceMatcher) bool {
	return m == nil || len(m.Names) == 0 && m.Selector == nil
}

// accessChange is what one join does to the hub namespaces' access to a source.
type accessChange struct {
	before, after api.ClusterProviderSpec
	edits         []namespaceEdit
	// addsSecrets is true if the hub could not read the source's Secrets before, and now can.
	addsSecrets bool
	// labels are those of the hub's Namespaces. They are read only if a selector needs them.
	labels map[string]labels.Set
}

func (c *accessChange) readLabels(ctx context.Context, hub client.Client) error {
	selects := c.after.AllowedNamespaces != nil && c.after.AllowedNamespaces.Selector != nil
	if !selects && !slices.ContainsFunc(c.after.Grants, func(g api.Grant) bool { return g.Namespaces.Selector != nil }) {
		return nil
	}
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NamespaceList"}}
	if err := hub.List(ctx, list); err != nil {
		return fmt.Errorf("listing the hub's namespaces, to see which ones the ClusterProvider selects: %w", err)
	}
	c.labels = map[string]labels.Set{}
	for _, namespace := range list.Items {
		c.labels[namespace.Name] = namespace.Labels
	}
	return nil
}

// level takes a namespace that does not exist yet for one without labels. A spec that is malformed gives None.
func (c *accessChange) level(spec api.ClusterProviderSpec, namespace string) access.Level {
	decision, _ := access.Decide(spec, namespace, c.labels[namespace])
	return decision.Level
}

// unlimited lists the hub namespaces that may read every source namespace under a spec.
func (c *accessChange) unlimited(spec api.ClusterProviderSpec) []string {
	names := slices.Collect(maps.Keys(c.labels))
	if spec.AllowedNamespaces != nil {
		names = append(names, spec.AllowedNamespaces.Names...)
	}
	isLimited := func(name string) bool { return c.level(spec, name) != access.AllNamespaces }
	return slices.DeleteFunc(sortedSet(names), isLimited)
}

// review returns what the user should know of the change, or an error if it would do the opposite of what was asked.
func (c *accessChange) review() (warnings []string, _ error) {
	if err := access.Validate(c.after); err != nil {
		return nil, fmt.Errorf("edit the ClusterProvider first: %w", err)
	}
	lastEdits := map[string]namespaceEdit{}
	for _, edit := range c.edits {
		lastEdits[edit.namespace] = edit
	}
	for _, name := range slices.Sorted(maps.Keys(lastEdits)) {
		edit, before, after := lastEdits[name], c.level(c.before, name), c.level(c.after, name)
		switch {
		case edit.remove && before == access.Granted && after > access.Granted:
			return nil, fmt.Errorf("--allow-namespace %[1]s-: without its grant, %[1]s would be admitted by the "+
				"selector in the ClusterProvider's spec.allowedNamespaces; take it out of that selector first", name)
		case edit.remove && after != access.None:
			warnings = append(warnings, fmt.Sprintf("a selector of the ClusterProvider still admits %s.", name))
		case edit.sources != nil && c.selectedByAGrant(name):
			warnings = append(warnings, fmt.Sprintf("%s also reads what a grant with a selector gives it.", name))
		case edit.sources == nil && after == access.Granted:
			warnings = append(warnings, fmt.Sprintf("%[1]s stays limited to its grant. "+
				"To lift one that names it, use --allow-namespace %[1]s-,%[1]s.", name))
		}
	}

	// The first namespace that is named to read everything is the fleet's own. Any other may be a team's.
	before, after := c.unlimited(c.before), c.unlimited(c.after)
	gained := slices.DeleteFunc(slices.Clone(after), func(name string) bool { return slices.Contains(before, name) })
	if c.addsSecrets {
		gained = after
	}
	unnamed := slices.ContainsFunc(gained, func(name string) bool {
		_, named := lastEdits[name]
		return !named
	})
	if unnamed || len(gained) > 0 && len(sortedSet(slices.Concat(before, after))) > 1 {
		const shown = 5
		warnings = append(warnings, fmt.Sprintf("%s%s may mirror every namespace of this cluster, and its Secrets if "+
			"the hub may read them. To limit a team, use --allow-namespace NAME=SOURCE,SOURCE.",
			strings.Join(gained[:min(len(gained), shown)], ", "), andMore(len(gained)-shown)))
	}
	return warnings, nil
}

func (c *accessChange) selectedByAGrant(namespace string) bool {
	others := c.after.DeepCopy()
	removeNamespace(others, namespace)
	return c.level(*others, namespace) == access.Granted
}

// describeAccess says, a sentence for each, who may read what. A spec that admits nobody gives none.
func describeAccess(spec api.ClusterProviderSpec) (sentences []string) {
	if !matchesNothing(spec.AllowedNamespaces) {
		reach := "the source namespace of the same name"
		if spec.AllowSourceNamespaceOverride {
			reach = "every source namespace"
		}
		if len(spec.Grants) > 0 {
			reach += ", unless a grant applies"
		}
		sentences = append(sentences, fmt.Sprintf("%s may read %s.", describeMatcher(*spec.AllowedNamespaces), reach))
	}
	for _, grant := range spec.Grants {
		if !matchesNothing(&grant.Namespaces) {
			sentences = append(sentences, fmt.Sprintf("%s has a grant for %s.",
				describeMatcher(grant.Namespaces), describeMatcher(grant.SourceNamespaces)))
		}
	}
	return sentences
}

func describeMatcher(m api.NamespaceMatcher) string {
	parts := slices.Clone(m.Names)
	switch {
	case matchesNothing(&m):
		return "no namespace"
	case m.Selector == nil:
	case len(m.Selector.MatchLabels)+len(m.Selector.MatchExpressions) == 0:
		return "every namespace"
	default:
		parts = append(parts, "each namespace with "+metav1.FormatLabelSelector(m.Selector))
	}
	return strings.Join(parts, ", ")
}
