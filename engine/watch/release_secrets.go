package watch

import (
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/helm"
)

// A subscription that mirrors a namespace's releases does not mirror their Secrets as well. If no subscription does,
// the cache of Secrets leaves them out, so that its size does not follow the number of revisions.

// leaveOutHelmSecrets marks the filters of Secrets in each namespace whose releases are selected.
func (r *resolution) leaveOutHelmSecrets() {
	for namespace := range r.filters[catalog.HelmRelease()] {
		secrets := r.filters[catalog.Secret()][namespace]
		for i := range secrets {
			secrets[i].withoutHelmSecrets = true
		}
	}
}

func (fs filters) leaveOutHelmSecrets() bool { return len(fs) > 0 && fs[0].withoutHelmSecrets }

// removeHelmSecrets takes them out of a listing's other names, so that it is the same whether or not they are cached.
func removeHelmSecrets(listing *Listing, objects map[string]*manifest.Object) {
	listing.Others = slices.DeleteFunc(listing.Others, func(name string) bool { return helm.IsSecret(objects[name]) })
}

// syncHelmSecrets drops them from the caches that no longer need them, and has those listed again that now do.
func (inf *informer) syncHelmSecrets(d demand) {
	if *inf.typ != catalog.Secret() {
		return
	}
	for namespace, cache := range inf.caches {
		unwanted := !d.helmSecrets[namespace]
		switch {
		case unwanted && !cache.withoutHelmSecrets:
			cache.withoutHelmSecrets = true
			dropHelmSecrets(cache.objects)
		case !unwanted && cache.withoutHelmSecrets:
			inf.relist(namespace).withoutHelmSecrets = false
		}
	}
}

func dropHelmSecrets(objects map[string]*manifest.Object) {
	maps.DeleteFunc(objects, func(_ string, obj *manifest.Object) bool { return helm.IsSecret(obj) })
}
