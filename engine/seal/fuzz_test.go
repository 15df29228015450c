package seal

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// A sealed file opens. With a part of it replaced, it opens to no other secret, and no error quotes it.
func FuzzOpen(f *testing.F) {
	f.Add("hunter2", uint16(0), uint8(0), "# a comment\n")
	f.Add("", uint16(110), uint8(3), "AAA")
	f.Add("a\nb", uint16(20), uint8(0), "---\n")
	f.Fuzz(func(t *testing.T, value string, at uint16, length uint8, insert string) {
		identity := newIdentity(t)
		opener, err := NewOpener(identity.String())
		check(t, err)
		value = strings.ToValidUTF8(value, "")
		text := sealed(t, newSealer(t, "team", identity), manifest.Encode(manifest.Map{
			"apiVersion": "v1", "kind": "Secret", "metadata": manifest.Map{"name": "db"}, "data": manifest.Map{"password": value}}))
		want, doc := manifest.Map{"password": value}, parse(t, text)
		if check(t, opener.Open(doc, text)); !reflect.DeepEqual(doc["data"], want) {
			t.Fatalf("it opens to %q", doc["data"])
		}
		from := int(at) % len(text)
		changed := text[:from] + insert + text[min(from+int(length), len(text)):]
		if doc, err = manifest.Decode(changed); err != nil || !IsSealed(doc) {
			return
		}
		err = opener.Open(doc, changed)
		data, _ := doc["data"].(manifest.Map)
		if err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, ErrNoKey) || err == nil && value != "" && data["password"] != value {
			t.Fatalf("got %q and %v from:\n%s", data, err, changed)
		}
	})
}
