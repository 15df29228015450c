package watch

import (
	"context"
	"net/http"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/internal/wake"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/watch/internal/apiclient"
	"github.com/backflow-hub/backflow/internal/facts/digest"
)

// Source is one cluster. It outlives its connections, so that with a new one each stream goes on where it was.
type Source struct {
	pool            *catalog.Pool
	identityChanged func()
	// digester may be nil.
	digester func(*catalog.Type, manifest.Map) *digest.Set
	// rediscover asks for a discovery soon.
	rediscover wake.Signal

	mu sync.Mutex
	// conn is nil until a connection has answered.
	conn     *connection
	identity Identity
	// identityUnreadable is true while the cluster's UID, which was read before, may not be read.
	identityUnreadable bool
	// registry is nil until a discovery has succeeded.
	registry      *catalog.Registry
	discoveryErr  error
	informers     map[catalog.Type]*informer
	subscriptions map[*Subscription]struct{}
}

// connection is a client with one set of credentials. It is in use until ctx ends.
type connection struct {
	*apiclient.Client
	ctx context.Context
}

// NewSource returns a source with no connection. It calls changed, which must not block, when its connection or the
// result of Identity changes.
func NewSource(pool *catalog.Pool, changed func()) *Source {
	return &Source{
		pool:            pool,
		identityChanged: changed,
		rediscover:      wake.New(),
		informers:       map[catalog.Type]*informer{},
		subscriptions:   map[*Subscription]struct{}{},
	}
}

// Connect reads the cluster through a new connection until ctx ends. It does not block.
func (s *Source) Connect(ctx context.Context, config *rest.Config, httpClient *http.Client) error {
	client, err := apiclient.New(config, httpClient)
	if err != nil {
		return err
	}
	loop := &discoveryLoop{source: s, conn: &connection{client, ctx}, probe: apiclient.NewTypeProbe(client)}
	go loop.run()
	return nil
}

// currentConnection returns the connection in use, or nil. It takes the lock.
func (s *Source) currentConnection() *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conn
}

// syncInformers starts and stops informers and streams until they fit what the subscriptions select.
func (s *Source) syncInformers() {
	demands := s.demands()
	for t := range demands {
		if s.informers[t] == nil {
			s.informers[t] = newInformer(t)
		}
	}
	for t, inf := range s.informers {
		inf.syncCaches(demands[t])
		s.syncStreams(inf)
		if len(inf.caches) == 0 {
			delete(s.informers, t)
		}
		s.deliverSnapshots(inf)
	}
}

// demands adds up what the subscriptions need of each type.
func (s *Source) demands() map[catalog.Type]demand {
	demands := map[catalog.Type]demand{}
	for sub := range s.subscriptions {
		for t, selections := range sub.selections {
			d := demands[t]
			for namespace, sel := range selections {
				d.addNamespace(namespace)
				d.managers[namespace] = append(d.managers[namespace], sub.spec.Managers...)
				if t == catalog.Secret() && !sel.filters.leaveOutHelmSecrets() {
					d.helmSecrets[namespace] = true
				}
			}
			demands[t] = d
		}
		if sub.spec.NamespaceLabels {
			d := demands[namespaceType()]
			d.addNamespace(clusterWide)
			demands[namespaceType()] = d
		}
	}
	return demands
}

// syncStreams starts and stops an informer's streams until they cover its caches over the current connection.
func (s *Source) syncStreams(inf *informer) {
	wanted := inf.wantedStreams(s.conn)
	for namespace, st := range inf.streams {
		if !wanted[namespace] || st.conn != s.conn {
			st.stop()
		}
	}
	for namespace := range wanted {
		if st := inf.streams[namespace]; st != nil {
			// It may have new caches to list.
			st.wake.Send()
		} else if s.conn != nil {
			s.startStream(inf, namespace)
		}
	}
}

func (s *Source) deliverSnapshots(inf *informer) {
	for sub := range s.subscriptions {
		sub.deliverSnapshot(inf, waitForAllNamespaces)
	}
}

// notifySubscribersOf tells those who use an informer that their status may have changed.
func (s *Source) notifySubscribersOf(inf *informer) {
	for sub := range s.subscriptions {
		if sub.selections[*inf.typ] != nil || sub.readsLabelsFrom(inf) {
			sub.notify()
		}
	}
}

func (s *Source) notifyAll() {
	for sub := range s.subscriptions {
		sub.notify()
	}
}
