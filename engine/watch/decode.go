package watch

import (
	"errors"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kwatch "k8s.io/apimachinery/pkg/watch"
	kjson "sigs.k8s.io/json"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

var errNoList = errors.New("the reply is not a list")

// rawObject is an object as a list or a watch gave it.
type rawObject struct {
	Object manifest.Map `json:"object"`
	// oversized is true where the object was past maxObject, and only its metadata was kept.
	oversized bool
}

func (o rawObject) meta(field string) string {
	value, _, _ := unstructured.NestedString(o.Object, "metadata", field)
	return value
}

// toManifest consumes the object, as manifest.New does.
func (o rawObject) toManifest(t *catalog.Type, managers []string) *manifest.Object {
	if o.oversized {
		return manifest.NewUnreadable(t, o.Object, errTooLarge)
	}
	return manifest.New(t, o.Object, managers)
}

type event struct {
	Type kwatch.EventType `json:"type"`
	rawObject
	err error
}

// replyDecoder reads a list or a watch of any length, in bounded memory.
type replyDecoder struct {
	kjson.Decoder
	body io.Reader
}

func newReplyDecoder(body io.Reader) *replyDecoder {
	return &replyDecoder{newDecoder(body), body}
}

// readEvent returns io.EOF at the end of the watch.
func (d *replyDecoder) readEvent() (event, error) {
	var e event
	err := d.Decode(&e)
	if !errors.Is(err, errTooLarge) {
		return e, err
	}
	kept, rest, err := skipOversized(d.Decoder, d.body, keptFields{"type": nil, "object": keptOfObject()})
	if err != nil {
		return event{}, err
	}
	*d = *newReplyDecoder(rest)
	eventType, _ := kept["type"].(string)
	object, _ := kept["object"].(manifest.Map)
	return event{Type: kwatch.EventType(eventType), rawObject: rawObject{Object: object, oversized: true}}, nil
}

func decodePage(body io.Reader, fn func(rawObject)) (meta metav1.ListMeta, err error) {
	d := newReplyDecoder(body)
	hasItems := false
	_, err = d.opens("{")
	for err == nil && d.More() {
		var key any
		switch key, err = d.Token(); key {
		case nil:
		case "metadata":
			err = d.Decode(&meta)
		case "items":
			hasItems, err = true, d.readItems(fn)
		default:
			err = d.Decode(new(any))
		}
	}
	// Neither a cut reply nor a stranger's may pass for an empty list.
	if err == nil {
		_, err = d.Token()
	}
	if err == nil && !hasItems {
		err = errNoList
	}
	return meta, err
}

// opens reads a delimiter, or null.
func (d *replyDecoder) opens(want string) (bool, error) {
	token, err := d.Token()
	if delimiter, ok := token.(fmt.Stringer); token != nil && (!ok || delimiter.String() != want) {
		return false, errNoList
	}
	return token != nil, err
}

func (d *replyDecoder) readItems(fn func(rawObject)) error {
	if open, err := d.opens("["); !open {
		return err
	}
	for d.More() {
		var item rawObject
		err := d.Decode(&item.Object)
		if errors.Is(err, errTooLarge) {
			item, err = d.readOversizedItem()
		}
		if err != nil {
			return err
		}
		if item.Object != nil {
			fn(item)
		}
	}
	_, err := d.Token()
	return err
}

func (d *replyDecoder) readOversizedItem() (rawObject, error) {
	kept, rest, err := skipOversized(d.Decoder, d.body, keptOfObject())
	if err != nil {
		return rawObject{}, err
	}
	// A new decoder must stand where the old one would: in the list's items, just after one of them.
	// Reading these five tokens takes it there.
	const start, tokens = `{"items":[{}`, 5
	*d = *newReplyDecoder(io.MultiReader(strings.NewReader(start), rest))
	for range tokens {
		if _, err := d.Token(); err != nil {
			return rawObject{}, err
		}
	}
	return rawObject{Object: kept, oversized: true}, nil
}
