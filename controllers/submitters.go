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
type submitters struct{ byUID *utilcache.LRUExpireCache }

func newSubmitters() *submitters { return &submitters{utilcache.NewLRUExpireCache(maxSubmitters)} }

// Handle allows everything.
func (s *submitters) Handle(_ context.Context, req admission.Request) admission.Response {
	var obj metav1.PartialObjectMetadata
	created := req.Operation == admissionv1.Create && req.Kind.Kind == "CommitRequest" && (req.DryRun == nil || !*req.DryRun)
	if created && json.Unmarshal(req.Object.Raw, &obj) == nil && len(obj.UID) <= 64 && len(req.UserInfo.Username) <= 512 {
		if _, known := s.byUID.Get(obj.UID); !known {
			s.byUID.Add(obj.UID, req.UserInfo.Username, submitterLifetime)
		}
	}
	return admission.Allowed("")
}

// of returns the submitter of a request that exists. If there is no record by
// now, any later one would be forged, so the answer stays empty.
func (s *submitters) of(uid types.UID) string {
	record, _ := s.byUID.Get(uid)
	username, _ := record.(string)
	s.byUID.Add(uid, username, submitterLifetime)
	return username
}
