package restore

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// A ResourceQuota binds only once kube-controller-manager has written its status.
const (
	quotaTimeout = 30 * time.Second
	// timeoutWithoutControllers is for a cluster that shows no sign of that program. It makes no Pods either.
	timeoutWithoutControllers = 3 * time.Second
)

func isQuota(id manifest.ID) bool { return id.Group == "" && id.Kind == "ResourceQuota" }

// awaitQuotas waits until the quotas that were written are in force, or the time is up.
func (r run) awaitQuotas(ctx context.Context, limits []*task) {
	start := time.Now()
	forEach(limits, func(t *task) {
		if !isQuota(t.ID) || !isWritten(t.failure) {
			return
		}
		inForce := func(ctx context.Context) (bool, error) {
			quota, err := r.client(t).Get(ctx, t.ID.Name, metav1.GetOptions{})
			if err == nil && isInForce(quota.Object) {
				return true, nil
			}
			waited := time.Since(start)
			return waited > quotaTimeout ||
				waited > timeoutWithoutControllers && r.lacksControllers(ctx, t.ID.Namespace), nil
		}
		_ = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, quotaTimeout, true, inForce)
	})
}

func isInForce(quota manifest.Map) bool {
	return reflect.DeepEqual(mapAt(quota, "spec", "hard"), mapAt(quota, "status", "hard"))
}

// lacksControllers looks for the ServiceAccount that kube-controller-manager gives every namespace.
func (r run) lacksControllers(ctx context.Context, namespace string) bool {
	accounts := &catalog.Type{Version: "v1", Resource: "serviceaccounts", Kind: "ServiceAccount", Namespaced: true}
	_, err := r.cluster.Metadata(accounts, namespace).Get(ctx, "default", metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

// retryOverLimit takes the earlier steps again that a limit refused, in the namespaces whose limits have now changed.
func (r run) retryOverLimit(ctx context.Context, limits []*task) {
	refused := slices.DeleteFunc(r.tasksIn(0, stageLimits-1), func(t *task) bool {
		return !isOverLimit(t.failure) || !slices.ContainsFunc(limits, func(limit *task) bool {
			return limit.ID.Namespace == t.ID.Namespace && isWritten(limit.failure)
		})
	})
	// Admission reads the limits from a cache, which is a moment behind.
	deadline := time.Now().Add(2 * time.Second)
	mayPass := func(err error) bool { return isOverLimit(err) && time.Now().Before(deadline) }
	forEach(refused, func(t *task) {
		t.finish(retryWhile(ctx, mayPass, func() error { return r.take(ctx, t) }))
	})
}

// withholdCounts takes out of a quota the limits on object counts that would refuse the plan's own workloads. The
// original cluster can have more objects than a quota allows, if they are older than the quota.
func (r run) withholdCounts(ctx context.Context, quota *task) {
	doc := quota.wanted
	if doc == nil {
		doc = quota.change.to
	}
	quota.withheld = manifest.Map{}
	for name, limit := range mapAt(doc, "spec", "hard") {
		counted := countedBy(name, quota.ID.Namespace, r.tasksIn(stageWorkloads, stageAdmittedLast))
		if len(counted) > 0 && !r.haveRoom(ctx, counted, limit) {
			quota.withheld[name] = limit
		}
	}
	if len(quota.withheld) == 0 {
		return
	}
	remove := change{from: withLimits(quota.withheld), to: withLimits(manifest.Map{})}
	quota.wanted = merger{}.mergeMap(quota.wanted, remove.from, remove.to)
	quota.change.to = merger{}.mergeMap(quota.change.to, remove.from, remove.to)
}

func withLimits(limits manifest.Map) manifest.Map {
	return manifest.Map{"spec": manifest.Map{"hard": limits}}
}

// countedBy returns the creates that a limit such as count/jobs.batch counts.
func countedBy(limit, namespace string, tasks []*task) []*task {
	counted := strings.TrimPrefix(limit, "count/")
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		return t.Err != nil || t.Action != Create || t.ID.Namespace != namespace || t.typ.QualifiedName() != counted
	})
}

// haveRoom reports whether a limit is certain to admit some creates of one type.
func (r run) haveRoom(ctx context.Context, creates []*task, limit any) bool {
	first := creates[0]
	// The controller takes a while to find a new CRD, and until then the quota refuses all of its objects.
	if manifest.IsCustom(first.typ) {
		return false
	}
	most, err := resource.ParseQuantity(fmt.Sprint(limit))
	if err != nil {
		// The server will refuse the quota, and say why.
		return true
	}
	existing, err := r.cluster.Metadata(first.typ, first.ID.Namespace).List(ctx, metav1.ListOptions{})
	return err == nil && most.CmpInt64(int64(len(existing.Items)+len(creates))) >= 0
}

// completeQuotas gives the quotas the limits that were withheld.
func (r run) completeQuotas(ctx context.Context) {
	forEach(r.tasksIn(stageLimits, stageLimits), func(t *task) {
		if len(t.withheld) == 0 || !isWritten(t.failure) {
			return
		}
		// An interrupted restore must not leave a namespace without a limit that it had.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		quota, err := r.client(t).Get(ctx, t.ID.Name, metav1.GetOptions{})
		if err == nil {
			add := change{from: withLimits(manifest.Map{}), to: withLimits(t.withheld)}
			err = r.makeChange(ctx, t, quota, add, manager{})
		}
		t.withheld = nil
		t.finish(err)
	})
}
