package e2e

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/providers"
)

// oneCluster is a workload that counts how often its clusters are asked for.
type oneCluster struct {
	gone  atomic.Bool
	looks atomic.Int32
}

func (w *oneCluster) Clusters(context.Context) ([]string, error) {
	if w.looks.Add(1); w.gone.Load() {
		return nil, nil
	}
	return []string{"east"}, nil
}

func (*oneCluster) Elected(context.Context)             {}
func (*oneCluster) Gained(context.Context, string)      {}
func (*oneCluster) Flush(context.Context, string) error { return nil }
func (*oneCluster) Lost(context.Context, string)        {}

// losingDeletes fails as many deletes as are left.
type losingDeletes struct {
	http.RoundTripper
	left *atomic.Int32
}

func (t losingDeletes) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodDelete && t.left.Add(-1) >= 0 {
		return nil, errors.New("lost on its way")
	}
	return t.RoundTripper.RoundTrip(r)
}

func (s *scenario) runCoordinator(work providers.Workload, wrap transport.WrapperFunc) *providers.Coordinator {
	config := s.hub.Config(s.hub.Token(fleet.Admin))
	config.Wrap(wrap)
	informers, err := cache.New(config, cache.Options{Scheme: s.hub.Scheme(), DefaultNamespaces: map[string]cache.Config{s.ns: {}},
		// Other scenarios' providers come and go.
		ByObject: map[client.Object]cache.ByObject{&api.ClusterProvider{}: {Label: labels.SelectorFromSet(labels.Set{"none": s.ns})}}})
	s.Expect(err).NotTo(HaveOccurred())
	leases, err := client.New(config, client.Options{Scheme: s.hub.Scheme(), Cache: &client.CacheOptions{Reader: informers}})
	s.Expect(err).NotTo(HaveOccurred())
	c := providers.NewCoordinator(providers.Replica{Namespace: s.ns, Name: "own"}, work)
	c.SetUp(leases)
	s.Expect(c.Watch(s.ctx, informers)).To(Succeed())

	ctx, stop := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	s.t.Cleanup(func() {
		stop()
		c.Resign()
		running.Wait()
	})
	running.Go(func() { _ = informers.Start(ctx) })
	s.Expect(informers.WaitForCacheSync(ctx)).To(BeTrue())
	running.Go(func() { _ = c.Runnable().Start(ctx) })
	return c
}

func TestACoordinatorRestsOnlyWhenNothingIsLeftToDo(t *testing.T) {
	s, work := newScenario(t), &oneCluster{}
	var toLose atomic.Int32
	c := s.runCoordinator(work, func(next http.RoundTripper) http.RoundTripper { return losingDeletes{next, &toLose} })
	leases := func(role string) ([]coordinationv1.Lease, error) {
		var list coordinationv1.LeaseList
		err := s.hub.List(s.ctx, &list, client.InNamespace(s.ns), client.MatchingLabels{providers.LeaseLabel: role})
		return list.Items, err
	}
	s.Eventually(c.Holds).WithArguments("east").Should(BeTrue())
	appear := func(name string) {
		s.Expect(s.hub.Create(s.ctx, &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: &name},
			ObjectMeta: metav1.ObjectMeta{Namespace: s.ns, Name: name, Labels: map[string]string{providers.LeaseLabel: "replica"}}})).To(Succeed())
	}

	// A silent heartbeat is found after 30 rounds, of which few look at the clusters.
	before := work.looks.Load()
	appear("silent")
	s.Eventually(leases).WithArguments("replica").Should(HaveLen(1))
	s.Expect(work.looks.Load() - before).To(BeNumerically("<", 10))

	// No change follows a delete that failed, and it is made again all the same.
	toLose.Store(3)
	work.gone.Store(true)
	appear("news")
	s.Eventually(leases).WithArguments("claim").Should(ConsistOf(HaveField("Name", "backflow-leader")))
	s.Expect(toLose.Load()).To(BeNumerically("<", 0))
	s.Expect(leases("replica")).To(HaveLen(2), "the end of a heartbeat would have been a change")
}
