package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

var errInactive = errors.New("the target has stopped mirroring")

// LiveList is one type in one namespace, as the server lists it. Nothing in it comes from the cache.
type LiveList struct {
	Type *catalog.Type
	Listing

	filters filters
	// watched is the type of the informer. It differs from Type only for the records of Helm releases.
	watched catalog.Type
	// listed has all objects, selected or not.
	listed *namespaceCache
}

// liveListPlan is the lists to make of one type.
type liveListPlan struct {
	typ      *catalog.Type
	managers []string
	// lists are by namespace, and empty so far.
	lists map[string]*LiveList
	// acrossCluster is true if one request fills them all.
	acrossCluster bool
	// forms are the documents that are wanted of Helm releases. Any other type has none.
	forms []releaseForm
}

// ListLive asks the server for those of the subscription's types and namespaces that wanted picks.
func (sub *Subscription) ListLive(
	ctx context.Context, wanted func(t catalog.Type, namespace string) bool,
) ([]*LiveList, error) {
	conn, plans := sub.planLiveLists(wanted)
	if conn == nil {
		return nil, errInactive
	}
	var all []*LiveList
	for _, plan := range plans {
		lists, err := plan.execute(ctx, conn)
		if err != nil {
			return nil, fmt.Errorf("listing %s: %w", plan.typ, err)
		}
		all = append(all, lists...)
	}

	// Another cluster's list must never be taken for this one's.
	answer, err := conn.readIdentity(ctx)
	if err != nil {
		return nil, err
	}
	if answer.UID != "" && answer.UID != sub.source.Identity().UID {
		return nil, errReplaced
	}
	return all, nil
}

// planLiveLists returns the lists to make, and the connection to make them over. That is nil if there is none, or
// the subscription has ended. It takes the lock.
func (sub *Subscription) planLiveLists(wanted func(catalog.Type, string) bool) (*connection, []liveListPlan) {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		return nil, nil
	}
	var plans []liveListPlan
	// The types are in order, so that the same fault gives the same error.
	for _, t := range slices.SortedFunc(maps.Keys(sub.selections), compareTypes) {
		inf := sub.source.informers[t]
		plan := liveListPlan{typ: inf.typ, managers: inf.managers, lists: map[string]*LiveList{}}
		if isReleaseType(&t) {
			plan.forms = sub.resolution.releaseForms()
		}
		for namespace, sel := range sub.selections[t] {
			if wanted(t, namespace) || plan.forms != nil && wanted(catalog.HelmReleaseRecord(), namespace) {
				plan.lists[namespace] = &LiveList{
					Type:    inf.typ,
					Listing: Listing{Namespace: namespace},
					filters: sel.filters,
					watched: t,
					listed:  newCache(inf.typ),
				}
			}
		}
		plan.acrossCluster = inf.hasClusterWideStream() && len(plan.lists) > maxSeparateNamespaces
		plans = append(plans, plan)
	}
	return sub.source.conn, plans
}

func (p liveListPlan) execute(ctx context.Context, conn *connection) ([]*LiveList, error) {
	l := lister{conn: conn, typ: p.typ, managers: p.managers, cleaner: &cleaner{}}
	caches := map[string]*namespaceCache{}
	for namespace, list := range p.lists {
		caches[namespace] = list.listed
	}
	namespaces := slices.Sorted(maps.Keys(p.lists))
	if p.acrossCluster {
		namespaces = []string{clusterWide}
	}
	var filled []*LiveList
	for _, namespace := range namespaces {
		resourceVersion, err := l.fill(ctx, namespace, caches)
		if err != nil {
			return nil, err
		}
		for _, list := range p.lists {
			if p.acrossCluster || list.Namespace == namespace {
				list.listed.resourceVersion = resourceVersion
				list.filters.fillListing(&list.Listing, list.listed.objects)
				filled = append(filled, list.inForms(p.forms)...)
			}
		}
	}
	return filled, nil
}

// inForms returns a list for each document of Helm releases, or the list itself if there are no forms.
func (list *LiveList) inForms(forms []releaseForm) []*LiveList {
	if len(forms) == 0 {
		return []*LiveList{list}
	}
	var lists []*LiveList
	for _, form := range forms {
		inForm := *list
		inForm.Type, inForm.Listing = form.typ(), form.listing(list.Listing)
		lists = append(lists, &inForm)
	}
	return lists
}

// CheckCaughtUp returns an error until the sink has been told of all that the lists show.
func (sub *Subscription) CheckCaughtUp(lists []*LiveList) error {
	sub.source.mu.Lock()
	defer sub.source.mu.Unlock()
	if !sub.active() {
		return errInactive
	}
	for _, list := range lists {
		sel := sub.selections[list.watched][list.Namespace]
		if sel == nil {
			continue
		}
		if sel.snapshotDue || sel.resumeFrom != "" || !sub.source.informers[list.watched].hasReached(list) {
			return fmt.Errorf("the watch of %s has not caught up with the cluster", list.Type)
		}
	}
	return nil
}

// hasReached reports whether the cache is at least as new as a list.
func (inf *informer) hasReached(list *LiveList) bool {
	if NotAfter(list.listed.resourceVersion, inf.resourceVersion(list.Namespace)) {
		return true
	}
	// The resourceVersion of a quiet watch stays behind that of a list, so the objects have to be compared.
	cache, listed := inf.caches[list.Namespace], list.listed.objects
	if isReleaseType(inf.typ) {
		return maps.EqualFunc(list.listed.releases, cache.releases, (*release).sameSecrets)
	}
	if cache.withoutHelmSecrets {
		listed = maps.Clone(listed)
		dropHelmSecrets(listed)
	}
	sameVersion := func(a, b *manifest.Object) bool { return a.ResourceVersion == b.ResourceVersion }
	return maps.EqualFunc(listed, cache.objects, sameVersion)
}
