package watch

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestAPageMayBeLargerThanAnyObjectInIt(t *testing.T) {
	sized := func(size int) string { return `{"a":"` + strings.Repeat("x", size-8) + `"}` }
	count := 0
	_, err := decodePage(strings.NewReader(`{"items":[`+sized(maxObject-1)+","+sized(100)+","+sized(maxObject+1)+"]}"), func(manifest.Map) { count++ })
	if count != 2 || !errors.Is(err, errTooLarge) {
		t.Errorf("got %d objects and %v", count, err)
	}
}

// What passes for a list decides which files are removed.
func FuzzListPage(f *testing.F) {
	for _, seed := range []string{`{"kind":"List","metadata":{"resourceVersion":"7","continue":"x"},"items":[{"a":1},null]}`,
		`{"items":null}`, `{"kind":"Status"}`, `{"items":[{}`, `["items",[]]`, `{"items":{}}`, `{"items":0}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, page []byte) {
		count := 0
		if _, err := decodePage(bytes.NewReader(page), func(manifest.Map) { count++ }); err != nil {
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
