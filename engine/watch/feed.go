package watch

import (
	"maps"
	"slices"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// fewNamespaces is the most that get a stream each where one for all is allowed.
const fewNamespaces = 3

// feed is the cache of one type, and the streams that fill it.
type feed struct {
	typ *catalog.Type
	// Both maps are by namespace. In streams, "" is the whole cluster.
	parts   map[string]*part
	streams map[string]*stream
	// deniedTo is the connection that may not read this type across the cluster.
	deniedTo *client
	// managers are those whose fields some subscriber ignores.
	managers []string
}

// part is the objects of one namespace.
type part struct {
	// objects is nil until the first list.
	objects map[string]*manifest.Object
	// version is where objects stands, unless its stream has moved further.
	version string
	stale   bool
}

// arrange makes the feeds and streams fit what the subscriptions want.
func (s *Source) arrange() {
	wanted := map[catalog.Type]map[string]bool{}
	managers := map[catalog.Type][]string{}
	want := func(t catalog.Type, namespace string) {
		if wanted[t] == nil {
			wanted[t] = map[string]bool{}
		}
		wanted[t][namespace] = true
	}
	for sub := range s.subscriptions {
		for t, scopes := range sub.scopes {
			managers[t] = append(managers[t], sub.spec.Managers...)
			for namespace := range scopes {
				want(t, namespace)
			}
		}
		if sub.spec.NamespaceLabels {
			want(namespaceType(), "")
		}
	}
	for t := range wanted {
		if s.feeds[t] == nil {
			s.feeds[t] = &feed{typ: &t, parts: map[string]*part{}, streams: map[string]*stream{}}
		}
	}
	for t, f := range s.feeds {
		f.keep(wanted[t], managers[t])
		s.arrangeStreams(f)
		if len(f.parts) == 0 {
			delete(s.feeds, t)
		}
		s.deliver(f)
	}
}

func (f *feed) keep(namespaces map[string]bool, managers []string) {
	maps.DeleteFunc(f.parts, func(namespace string, _ *part) bool { return !namespaces[namespace] })
	unknown := slices.ContainsFunc(managers, func(m string) bool { return !slices.Contains(f.managers, m) })
	if unknown {
		f.managers = managers
	}
	for namespace := range namespaces {
		// A new part replaces the old one, so that a list under way cannot pass for its own.
		if p := f.parts[namespace]; p == nil {
			f.parts[namespace] = &part{stale: true}
		} else if unknown {
			f.parts[namespace] = &part{objects: p.objects, version: p.version, stale: true}
		}
	}
}

func (s *Source) arrangeStreams(f *feed) {
	// A cluster-wide stream stays when namespaces go, so that the rest is not disturbed.
	wide := !f.typ.Namespaced || f.deniedTo != s.client && (len(f.parts) > fewNamespaces || f.streams[""] != nil)
	wanted := map[string]bool{}
	for namespace := range f.parts {
		if wide {
			namespace = ""
		}
		wanted[namespace] = true
	}
	for namespace, st := range f.streams {
		if !wanted[namespace] || st.client != s.client {
			st.stop()
		}
	}
	for namespace := range wanted {
		if f.streams[namespace] == nil && s.client != nil {
			s.startStream(f, namespace)
		} else if st := f.streams[namespace]; st != nil {
			st.wake.Send()
		}
	}
}

// stream returns the one that feeds a namespace, or nil.
func (f *feed) stream(namespace string) *stream {
	if st := f.streams[""]; st != nil {
		return st
	}
	return f.streams[namespace]
}

// version is the resourceVersion up to which a namespace's events have been handled.
func (f *feed) version(namespace string) string {
	p, st := f.parts[namespace], f.stream(namespace)
	if p.objects != nil && st != nil && st.version != "" && !NotAfter(st.version, p.version) {
		return st.version
	}
	return p.version
}

func (s *Source) deliver(f *feed) {
	for sub := range s.subscriptions {
		sub.deliver(f, false)
	}
}

func (s *Source) notify(f *feed) {
	for sub := range s.subscriptions {
		if sub.scopes[*f.typ] != nil || sub.spec.NamespaceLabels && *f.typ == namespaceType() {
			sub.notify()
		}
	}
}
