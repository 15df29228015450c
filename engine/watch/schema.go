package watch

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// A schema is read again after these times. A new CRD's is published a moment after its type.
const (
	schemaLifetime = 10 * time.Minute
	schemaRetry    = 2 * time.Second
)

// clean turns a live object into a clean one, with the defaults of its type.
func (st *stream) clean(live manifest.Map, managers []string) *manifest.Object {
	t := st.feed.typ
	builtIn := scheme.Scheme.IsGroupRegistered(t.Group) || t.Group == "apiextensions.k8s.io" || t.Group == "apiregistration.k8s.io"
	if !builtIn && time.Now().After(st.schemaExpires) {
		s, found := st.client.schema(st.ctx, t)
		if st.schemaWait = min(max(2*st.schemaWait, schemaRetry), schemaLifetime); found {
			st.schema, st.schemaWait = s, schemaLifetime
		}
		st.schemaExpires = time.Now().Add(st.schemaWait)
	}
	obj := manifest.New(t, live, managers)
	obj.Schema = st.schema
	return obj
}

// schema reads a type's defaults from OpenAPI, which every credential may read.
func (c *client) schema(ctx context.Context, t *catalog.Type) (*manifest.Schema, bool) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var document struct {
		Components struct {
			Schemas map[string]manifest.Map `json:"schemas"`
		} `json:"components"`
	}
	data, err := c.others.Get().AbsPath("/openapi/v3/apis", t.Group, t.Version).DoRaw(ctx)
	if err != nil || json.Unmarshal(data, &document) != nil {
		return nil, false
	}
	for _, s := range document.Components.Schemas {
		kinds, _ := s["x-kubernetes-group-version-kind"].([]any)
		for _, kind := range kinds {
			if gvk, _ := kind.(manifest.Map); gvk["group"] == t.Group && gvk["version"] == t.Version && gvk["kind"] == t.Kind {
				return manifest.NewSchema(s), true
			}
		}
	}
	return nil, false
}
