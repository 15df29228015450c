package watch

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// padded is a ConfigMap of exactly the given size, with its metadata last. The padding looks like JSON.
func padded(name string, size int) string {
	const start, tricky = `{"data":{"a":[{"b":"`, `\"}],\\`
	end := fmt.Sprintf(`"}]}, "metadata": {"name": %q, "namespace": "shop", "labels": {"tier": "hot"}}}`, name)
	return start + tricky + strings.Repeat("x", size-len(start)-len(tricky)-len(end)) + end
}

func describe(o rawObject) string {
	obj := o.toManifest(&catalog.Type{Version: "v1", Kind: "ConfigMap"}, nil)
	return fmt.Sprintf("%s/%s %s %t", obj.Namespace, obj.Name, obj.Labels.Get("tier"), errors.Is(obj.Err, errTooLarge))
}

func TestAnOversizedItemCostsOnlyItself(t *testing.T) {
	items := []string{padded("first", maxObject+1), padded("next", maxObject+100), padded("small", 200),
		padded("within", maxObject-1), padded("last", maxObject+1)}
	page := `{"items": [` + strings.Join(items, ",") + `], "metadata": {"resourceVersion": "7"}}`
	var got []string
	meta, err := decodePage(strings.NewReader(page), func(o rawObject) { got = append(got, describe(o)) })
	want := []string{
		"shop/first hot true", "shop/next hot true", "shop/small hot false",
		"shop/within hot false", "shop/last hot true",
	}
	if err != nil || meta.ResourceVersion != "7" || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q at version %q, and %v", got, meta.ResourceVersion, err)
	}
}

func TestAnOversizedEventCostsOnlyItself(t *testing.T) {
	large := padded("large", maxObject)
	d := newReplyDecoder(strings.NewReader(`{"type":"MODIFIED","object":` + large + "}\n" +
		`{"object":` + large + `,"type":"DELETED"}` + "\n" + `{"type":"ADDED","object":` + padded("small", 200) + "}\n"))
	events := []string{"MODIFIED shop/large hot true", "DELETED shop/large hot true", "ADDED shop/small hot false"}
	for _, want := range events {
		e, err := d.readEvent()
		if err != nil {
			t.Fatal(err)
		}
		if got := string(e.Type) + " " + describe(e.rawObject); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if _, err := d.readEvent(); !errors.Is(err, io.EOF) {
		t.Errorf("the watch ends with %v", err)
	}
}

func TestAnOversizedObjectThatCannotBeNamedIsAnError(t *testing.T) {
	large := strings.Repeat("x", maxObject)
	for name, object := range map[string]string{
		"cut short":        `{"metadata":{"name":"a"},"data":"` + large,
		"labels too large": `{"metadata":{"name":"a","labels":{"a":"` + large + `"}}}`,
		"not an object":    `"` + large + `"`,
	} {
		if _, err := decodePage(strings.NewReader(`{"items":[`+object+`]}`), func(rawObject) {}); err == nil {
			t.Errorf("%s: it passed for a list", name)
		}
		_, err := newReplyDecoder(strings.NewReader(`{"type":"ADDED","object":` + object + `}`)).readEvent()
		if err == nil || errors.Is(err, io.EOF) {
			t.Errorf("%s: the watch gave %v", name, err)
		}
	}
}

func TestOversizedAnnotationsArePassedOver(t *testing.T) {
	page := `{"items":[{"metadata":{"annotations":{"a":"` + strings.Repeat("x", maxObject) + `"},"name":"a"}}]}`
	var got manifest.Map
	_, err := decodePage(strings.NewReader(page), func(o rawObject) { got = o.Object })
	if want := (manifest.Map{"metadata": manifest.Map{"name": "a"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %.100v and %v", got, err)
	}
}

func TestMemoryDoesNotFollowTheSizeOfAnObject(t *testing.T) {
	chunk := strings.Repeat("x", maxObject)
	allocated := func(chunks int) uint64 {
		parts := []io.Reader{strings.NewReader(`{"items":[{"data":"`)}
		for range chunks {
			parts = append(parts, strings.NewReader(chunk))
		}
		parts = append(parts, strings.NewReader(`","metadata":{"name":"a"}}]}`))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := decodePage(io.MultiReader(parts...), func(rawObject) {}); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := allocated(1), allocated(5); large > small+1<<20 {
		t.Errorf("16 MiB took %d bytes, and 80 MiB took %d", small, large)
	}
}
