package controllers

import (
	"context"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/backflow-hub/backflow/engine/author"
)

const (
	maxSubmitters     = 10_000
	submitterLifetime = 10 * time.Minute
)

// submitters is the validating webhook that notes who creates each CommitRequest.
//
// Nothing on the object could hold the record, since its creator can write all
// of it. It is kept by uid, which the API server picks and tells nobody before
// this call, and the first record of a uid stays.
type submitters struct {
	byUID *utilcache.LRUExpireCache
	// shared is nil without Valkey. With it, the call may reach any replica.
	shared *author.Valkey
}

func newSubmitters(shared *author.Valkey) *submitters {
	return &submitters{utilcache.NewLRUExpireCache(maxSubmitters), shared}
}

// Handle allows everything.
func (s *submitters) Handle(ctx context.Context, req admission.Request) admission.Response {
	var obj metav1.PartialObjectMetadata
	created := req.Operation == admissionv1.Create && req.Kind.Kind == "CommitRequest" && (req.DryRun == nil || !*req.DryRun)
	if created && json.Unmarshal(req.Object.Raw, &obj) == nil && len(obj.UID) <= 64 && len(req.UserInfo.Username) <= 512 {
		s.first(ctx, obj.UID, req.UserInfo.Username)
	}
	return admission.Allowed("")
}

// of returns the submitter of a request that exists. If there is no record by
// now, any later one would be forged, so the answer stays empty.
func (s *submitters) of(ctx context.Context, uid types.UID) string { return s.first(ctx, uid, "") }

// first records a submitter unless there is a record, and returns the one that stands.
func (s *submitters) first(ctx context.Context, uid types.UID, username string) string {
	if record, known := s.byUID.Get(uid); known {
		username, _ = record.(string)
	} else if s.shared != nil {
		username, _ = s.shared.First(ctx, "submitter:"+string(uid), username, submitterLifetime)
	}
	s.byUID.Add(uid, username, submitterLifetime)
	return username
}
