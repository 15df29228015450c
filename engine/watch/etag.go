package watch

import (
	"context"
	"io"
	"net/http"
	"time"

	"k8s.io/client-go/discovery"
)

const etagLifetime = 10 * time.Minute

// typesUnchanged reports whether discovery would answer as it did after the last call.
// That takes the server and the hub a small part of the work of asking again.
// It watches only the groups, since the core types change only with the server.
func (c *client) typesUnchanged() bool {
	ctx, cancel := context.WithTimeout(c.ctx, requestTimeout)
	defer cancel()
	// Behind a load balancer, the tag and the types may have come from different servers.
	if time.Since(c.taggedAt) > etagLifetime {
		c.etag = ""
	}
	known := c.etag
	c.etag = ""
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.others.Get().AbsPath("/apis").URL().String(), nil)
	if err != nil {
		return false
	}
	request.Header = http.Header{"Accept": {discovery.AcceptV2}, "If-None-Match": {known}}
	response, err := c.others.Client.Do(request)
	if err != nil {
		return false
	}
	_, _ = io.Copy(io.Discard, response.Body)
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotModified {
		c.etag = known
		return true
	}
	c.etag, c.taggedAt = response.Header.Get("ETag"), time.Now()
	return false
}
