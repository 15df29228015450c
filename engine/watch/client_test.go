package watch

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/client-go/rest"
)

// What passes for a list decides which files are removed.
func FuzzListPage(f *testing.F) {
	for _, seed := range []string{`{"kind":"List","metadata":{"resourceVersion":"7","continue":"x"},"items":[{"a":1},null]}`,
		`{"items":null}`, `{"kind":"Status"}`, `{"items":[{}`, `["items",[]]`, `{"items":{}}`, `{"items":0}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, page []byte) {
		count := 0
		if _, err := decodePage(bytes.NewReader(page), func(rawObject) { count++ }); err != nil {
			return
		}
		var fields map[string]json.RawMessage
		var items []*json.RawMessage
		if json.NewDecoder(bytes.NewReader(page)).Decode(&fields) != nil || json.Unmarshal(fields["items"], &items) != nil {
			t.Fatal("it passed for a list")
		}
		for _, item := range items {
			if item != nil {
				count--
			}
		}
		if count < 0 {
			t.Fatalf("%d items were lost", -count)
		}
	})
}

func TestOnlyAListOrAWatchMayGoOnWithoutEnd(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}))
	defer server.Close()
	c, err := newClient(t.Context(), &rest.Config{Host: server.URL}, server.Client())
	if err != nil {
		t.Fatal(err)
	}
	for query, capped := range map[string]bool{"": true, "watch=true": false, "limit=500": false} {
		response, err := c.others.Client.Get(server.URL + "?" + query)
		if err != nil {
			t.Fatal(err)
		}
		if read, err := io.CopyN(io.Discard, response.Body, maxReply+1); (read == maxReply) != capped {
			t.Errorf("%q: read %d bytes, and got %v", query, read, err)
		}
		_ = response.Body.Close()
	}
}
