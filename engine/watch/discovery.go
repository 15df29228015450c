package watch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

const (
	etagLifetime = 10 * time.Minute

	acceptV2Beta1      = "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList"
	acceptMetadataList = "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadataList"
)

// betaDiscoveryTransport lets client-go use the aggregated discovery of Kubernetes 1.27 to 1.29.
// Those serve it as v2beta1, which has the same fields as v2. client-go asks only for v2, and
// would fall back to one request for each group version.
type betaDiscoveryTransport struct{ http.RoundTripper }

func (t betaDiscoveryTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	before, after, found := strings.Cut(r.Header.Get("Accept"), discovery.AcceptV2+",")
	if !found {
		return t.RoundTripper.RoundTrip(r)
	}
	r = r.Clone(r.Context())
	r.Header.Set("Accept", before+discovery.AcceptV2+","+acceptV2Beta1+","+after)
	response, err := t.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	beta := schema.GroupVersionKind{Group: "apidiscovery.k8s.io", Version: "v2beta1", Kind: "APIGroupDiscoveryList"}
	isBeta, _ := discovery.ContentTypeIsGVK(response.Header.Get("Content-Type"), beta)
	if isBeta {
		response.Header.Set("Content-Type", discovery.AcceptV2)
	}
	return response, nil
}

// typeProbe finds out cheaply whether a full discovery is needed. It belongs to the source's goroutine.
type typeProbe struct {
	// etag is that of aggregated discovery.
	etag     string
	taggedAt time.Time

	// The rest is for servers without aggregated discovery.
	schedule      discoverySchedule
	crdsForbidden bool
}

// typesUnchanged reports whether a full discovery can be skipped. Requested says that a rule or a
// stream has reason to expect a change. It looks only at the groups, since the core types change
// only with the server.
func (c *client) typesUnchanged(requested bool) bool {
	ctx, cancel := context.WithTimeout(c.ctx, requestTimeout)
	defer cancel()
	known := c.probe.etag
	c.probe.etag = ""
	// Behind a load balancer, the tag and the types may have come from different servers.
	if time.Since(c.probe.taggedAt) > etagLifetime {
		known = ""
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.others.Get().AbsPath("/apis").URL().String(), nil)
	if err != nil {
		return false
	}
	request.Header = http.Header{"Accept": {discovery.AcceptV2 + "," + discovery.AcceptV1}, "If-None-Match": {known}}
	response, err := c.others.Client.Do(request)
	if err != nil {
		return false
	}
	defer func() { _ = response.Body.Close() }()
	digest := sha256.New()
	_, err = io.Copy(digest, response.Body)

	etag := response.Header.Get("ETag")
	switch {
	case response.StatusCode == http.StatusNotModified:
		c.probe.etag = known
		return true
	case err != nil || response.StatusCode != http.StatusOK:
		return false
	case etag != "":
		c.probe.etag, c.probe.taggedAt = etag, time.Now()
		return false
	}
	// The list of groups does not show a CRD that is added to a group version that it has already.
	fingerprint := fmt.Sprintf("%x %d", digest.Sum(nil), c.countCRDs(ctx))
	return !c.probe.schedule.due(fingerprint, requested, time.Now())
}

// countCRDs reads one CRD's metadata, and the count of the rest. It returns 0 if it cannot tell.
func (c *client) countCRDs(ctx context.Context) int64 {
	if c.probe.crdsForbidden {
		return 0
	}
	data, err := c.others.Get().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").
		Param("limit", "1").SetHeader("Accept", acceptMetadataList).DoRaw(ctx)
	// Asking again and again would fill the source's audit log with refusals.
	c.probe.crdsForbidden = apierrors.IsForbidden(err)
	var list metav1.PartialObjectMetadataList
	if err != nil || json.Unmarshal(data, &list) != nil {
		return 0
	}
	count := int64(len(list.Items))
	if list.RemainingItemCount != nil {
		count += *list.RemainingItemCount
	}
	return count
}

// discoverySchedule spaces out the full discoveries of a server without aggregated discovery.
type discoverySchedule struct {
	// fingerprint stands for the server's groups and CRDs.
	fingerprint             string
	changedAt, discoveredAt time.Time
}

// due reports whether to run a full discovery now, and notes it if so. One runs at every change.
// More follow at pauses that double up to a minute, because a CRD is served only a moment after
// it is made, and because the fingerprint does not show every change.
func (s *discoverySchedule) due(fingerprint string, requested bool, now time.Time) bool {
	if s.fingerprint != "" && s.fingerprint != fingerprint {
		s.changedAt = now
	}
	pause := min(s.discoveredAt.Sub(s.changedAt), lazyDiscovery)
	if s.fingerprint == fingerprint && !requested && now.Sub(s.discoveredAt) < pause {
		return false
	}
	s.fingerprint, s.discoveredAt = fingerprint, now
	return true
}
