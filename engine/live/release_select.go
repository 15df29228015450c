package live

import (
	"context"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/internal/helm"
)

// sorted returns the releases by namespace and name, so that nothing depends on the order of a map.
func (rs releases) sorted() []*Release {
	return slices.SortedFunc(maps.Values(rs), func(a, b *Release) int {
		return slices.Compare([]string{a.ID.Namespace, a.ID.Name}, []string{b.ID.Namespace, b.ID.Name})
	})
}

// namedBy returns the releases of which a scope selects a document by its type.
func (rs releases) namedBy(s scope.Scope) []*Release {
	if len(s.Refs) == 0 {
		return nil
	}
	return slices.DeleteFunc(rs.sorted(), func(r *Release) bool {
		return !slices.ContainsFunc(r.files, func(o *objects.Object) bool {
			return catalog.IsDerived(objects.KindOf(o.ID)) && s.Matches(o)
		})
	})
}

// objectsOfReleases returns the scope.Also of a scope that names some releases, or nil.
func (c *Comparison) objectsOfReleases(named []*Release) func(*objects.Object) bool {
	if len(named) == 0 {
		return nil
	}
	isNamed, isHook := map[manifest.ID]bool{}, map[manifest.ID]bool{}
	for _, r := range named {
		isNamed[r.ID] = true
		for _, id := range c.hooksOf(r.Record) {
			isHook[id] = true
		}
	}
	s, inFolder := c.Scope, maps.Clone(c.releases)
	listed := s.NamespacesToList(c.Folder)
	hasSelector := s.Selector != nil && !s.Selector.Empty()
	return func(o *objects.Object) bool {
		owner, owned := helm.OwnerOf(valueOf(o))
		if !owned {
			// Nothing says that a live object of that name is the hook's, so it is never extra.
			return o.Live == nil && isHook[objects.Key(o.ID)]
		}
		// A scope that names the whole type also has the releases that only the cluster has. One in a namespace that is
		// not compared stays, as does the original of a copy, so its cluster-scoped objects must stay too.
		isOnlyInCluster := inFolder[owner] == nil && slices.Contains(listed, owner.Namespace)
		return isNamed[owner] || isOnlyInCluster && !hasSelector && s.MatchesID(owner)
	}
}

// excludesRelease reports whether the scope leaves a release out. To exclude Secrets excludes the releases that they
// hold, unless those are asked for.
func (c *Comparison) excludesRelease(id manifest.ID) bool {
	record := id
	record.Kind = catalog.HelmReleaseRecord().Kind
	isAskedFor := c.Scope.Also != nil
	excludesSecrets := c.Scope.Excludes(manifest.ID{Kind: "Secret"})
	return c.Scope.Excludes(id) || c.Scope.Excludes(record) || excludesSecrets && !isAskedFor
}

// selectReleases puts one HelmRelease into Selected in place of the files of each release that is compared as a whole.
func (c *Comparison) selectReleases(ctx context.Context) {
	isSelected := map[*objects.Object]bool{}
	for _, o := range c.Selected {
		isSelected[o] = true
	}
	var chosen []*Release
	var namespaces []string
	for _, r := range c.releases.sorted() {
		if slices.ContainsFunc(r.files, func(o *objects.Object) bool { return isSelected[o] }) {
			c.adaptRecord(ctx, r)
			chosen, namespaces = append(chosen, r), append(namespaces, r.ID.Namespace)
		}
	}
	c.listReleases(ctx, namespaces...)

	var documents []*objects.Object
	for _, r := range chosen {
		if !r.hasDocuments() && !r.needsNewRevision(c.installed.byID[r.ID], isSelected) {
			continue
		}
		for _, o := range r.files {
			delete(isSelected, o)
		}
		if r.err == nil && r.document == nil {
			r.document = objects.FromContent(helm.DocumentWithoutValues(r.Record))
		}
		switch {
		case c.excludesRelease(r.ID):
		case r.err != nil:
			c.unusable = append(c.unusable, Failure{Err: r.err, Objects: []manifest.ID{r.ID}})
		default:
			r.document.SetNamespace(r.ID.Namespace)
			documents = append(documents, r.document)
		}
		c.comparedWhole[r.ID] = true
	}
	c.Selected = slices.DeleteFunc(c.Selected, func(o *objects.Object) bool { return !isSelected[o] })
	c.Selected = append(c.Selected, documents...)
}

// needsNewRevision is for a release of which the folder has only Helm's Secrets. It reports whether restoring those
// as they are would leave Helm with another release than the folder's. The cluster's side may be nil.
func (r *Release) needsNewRevision(installed *InstalledRelease, isSelected map[*objects.Object]bool) bool {
	if r.Record == nil && r.err == nil {
		// Without a key, nothing is restored.
		return false
	}
	var history helm.History
	inFolder, written := map[int]helm.Status{}, map[int]helm.Status{}
	for i, secret := range r.secrets {
		history.Add(secret)
		inFolder[secret.Number] = secret.Status
		if isSelected[r.files[i]] {
			written[secret.Number] = secret.Status
		}
	}
	inCluster := map[int]helm.Status{}
	if installed != nil {
		for _, revision := range installed.Revisions {
			inCluster[revision.Number] = revision.Status
		}
	}
	switch {
	case r.adapted:
		return true
	case maps.Equal(inFolder, inCluster), history.Decisive == nil || written[history.Decisive.Number] == "":
		return false
	case history.Latest.InProgress():
		return true
	case installed != nil && (installed.Latest().Restored || installed.Latest().Number > history.Latest.Number):
		return true
	}
	maps.Copy(inCluster, written)
	maps.DeleteFunc(inCluster, func(_ int, status helm.Status) bool { return status != helm.Deployed })
	return len(inCluster) > 1
}
