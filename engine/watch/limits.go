package watch

import (
	"errors"
	"io"
	"net/http"
	"time"

	kjson "sigs.k8s.io/json"
)

const (
	// maxObject is past what etcd stores by default, even with every byte escaped.
	maxObject = 16 << 20
	maxReply  = 128 << 20
	// tooLargeRetry follows a value that is too large and cannot be skipped, such as an object's labels.
	// It is long, because each try is costly and likely to end the same way.
	tooLargeRetry = 30 * time.Second
)

var errTooLarge = errors.New("it takes more than 16 MiB as JSON")

// newDecoder fails with errTooLarge at a value past maxObject. Its buffer then holds the start of that value.
func newDecoder(body io.Reader) kjson.Decoder {
	r := &valueReader{body: body}
	r.decoder = kjson.NewDecoderCaseSensitivePreserveInts(r)
	return r.decoder
}

type valueReader struct {
	body    io.Reader
	decoder kjson.Decoder
	read    int64
}

func (r *valueReader) Read(p []byte) (int, error) {
	// The decoder's offset stays at the start of a value until it has all of it.
	room := r.decoder.InputOffset() + maxObject - r.read
	if room <= 0 {
		return 0, errTooLarge
	}
	n, err := r.body.Read(p[:min(int64(len(p)), room)])
	r.read += int64(n)
	return n, err
}

// cappedTransport bounds the replies that client-go reads whole: discovery, schemas and errors.
type cappedTransport struct{ http.RoundTripper }

func (t cappedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(r)
	if query := r.URL.Query(); err == nil && (response.StatusCode != http.StatusOK || !query.Has("watch") && !query.Has("limit")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	}
	return response, err
}
