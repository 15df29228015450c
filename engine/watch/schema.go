package watch

import (
	"time"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// A schema is read again after these times. A new CRD's is published a moment after its type.
const (
	schemaLifetime = 10 * time.Minute
	schemaRetry    = 2 * time.Second
)

// clean turns a live object into a clean one, with the defaults of its type.
func (st *stream) clean(live rawObject, managers []string) *manifest.Object {
	t := st.feed.typ
	if manifest.IsCustom(t) && time.Now().After(st.schemaExpires) {
		s, found := manifest.FetchSchema(st.ctx, st.client.others, t)
		if st.schemaWait = min(max(2*st.schemaWait, schemaRetry), schemaLifetime); found {
			st.schema, st.schemaWait = s, schemaLifetime
		}
		st.schemaExpires = time.Now().Add(st.schemaWait)
	}
	obj := live.toManifest(t, managers)
	obj.Schema = st.schema
	return obj
}
