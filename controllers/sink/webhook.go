package sink

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

// maxWebhookBytes is within the megabyte that many proxies take by default.
const maxWebhookBytes = 1_000_000

// webhookDigest is the body of a webhook's request for changes.
type webhookDigest struct {
	Digest
	Summary string `json:"summary"`
	// Omitted counts the changes that are not listed.
	Omitted int `json:"omitted"`
}

func newWebhookDigest(digest Digest) webhookDigest {
	if digest.Changes == nil {
		digest.Changes = []Change{}
	}
	return webhookDigest{Digest: digest, Summary: digest.headline(), Omitted: digest.omitted().Total()}
}

// sign adds an HMAC of the body and the time. The time lets a receiver reject a replayed request.
func sign(header http.Header, key string, now time.Time, body []byte) {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(key))
	_, _ = fmt.Fprintf(mac, "%s.%s", timestamp, body)
	header.Set("X-Backflow-Timestamp", timestamp)
	header.Set("X-Backflow-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
}
