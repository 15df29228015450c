package splice

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// handStyled writes a random document in mixed styles. Each key is used once,
// and spans holds the lines of its entry.
type handStyled struct {
	*rand.Rand
	lines []string
	spans map[string][2]int
	keys  int
}

func (h *handStyled) pick(choices ...string) string { return choices[h.IntN(len(choices))] }

func (h *handStyled) key() string {
	h.keys++
	return fmt.Sprint("k", h.keys)
}

func (h *handStyled) scalar() string {
	return h.pick("word", "two words", "'single'", `"dou#ble"`, "12", "0.5", "true", "'é: ü'")
}

func (h *handStyled) comment() string { return h.pick("", "", " # note", "   # x: y") }

func (h *handStyled) mapping(first, indent string, depth int) {
	for i := range 2 + h.IntN(3) {
		prefix := indent
		if i == 0 {
			prefix = first
		} else if extra := h.pick("none", "none", "", indent+"# above"); extra != "none" {
			h.lines = append(h.lines, extra)
		}
		key, start := h.key(), len(h.lines)
		head, deeper := prefix+key+":", indent+h.pick("  ", "    ")
		switch kind := h.IntN(7); {
		case kind == 0 && depth > 0:
			h.lines = append(h.lines, head+h.comment())
			h.mapping(deeper, deeper, depth-1)
		case kind == 1 && depth > 0:
			h.lines = append(h.lines, head+h.comment())
			dash := h.pick(indent, deeper)
			for range 1 + h.IntN(3) {
				h.mapping(dash+"- ", dash+"  ", depth-1)
			}
		case kind == 2:
			h.lines = append(h.lines, head+" "+h.pick("|", "|-", ">")+h.comment(), deeper+"# text", "", deeper+"more: text")
		case kind == 3:
			inner := h.key()
			h.spans[inner] = [2]int{start, start + 1}
			h.lines = append(h.lines, head+" { "+inner+": "+h.scalar()+", list: [a,b] }"+h.comment())
		default:
			h.lines = append(h.lines, head+h.pick(" ", "   ")+h.scalar()+h.comment())
		}
		h.spans[key] = [2]int{start, len(h.lines)}
	}
}

// holder finds the map that has a key.
func holder(node any, key string) manifest.Map {
	children, _ := node.([]any)
	if m, ok := node.(manifest.Map); ok {
		if _, has := m[key]; has {
			return m
		}
		children = slices.Collect(maps.Values(m))
	}
	for _, child := range children {
		if m := holder(child, key); m != nil {
			return m
		}
	}
	return nil
}

func TestAnEditTouchesOnlyItsNode(t *testing.T) {
	values := []any{"new", "on", int64(7), "a\nb\n", " odd\r\ntext", manifest.Map{"x": []any{"y", manifest.Map{"z": nil}}}, []any{}}
	for seed := range uint64(3000) {
		h := &handStyled{Rand: rand.New(rand.NewPCG(seed, 1)), spans: map[string][2]int{}}
		h.mapping("", "", 3)
		newline := h.pick("\n", "\r\n")
		text := strings.Join(h.lines, newline) + newline
		want, err := manifest.Decode(text)
		if err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		key := fmt.Sprint("k", 1+h.IntN(h.keys))
		m, span, action := holder(want, key), h.spans[key], h.pick("set", "remove", "add")
		switch action {
		case "set":
			m[key] = values[h.IntN(len(values))]
		case "add":
			m[key+"-new"] = values[h.IntN(len(values))]
		case "remove":
			// After a dash, the next line moves up to take the key's place.
			if delete(m, key); span[0] == 0 || strings.Contains(h.lines[span[0]], "- "+key) {
				span[1] += 1 + slices.IndexFunc(append(h.lines[span[1]:], "end"), func(line string) bool { return line != "" })
			}
		}

		got, err := Apply(text, want)
		if read, _ := manifest.Decode(got); err != nil || !reflect.DeepEqual(read, want) {
			t.Fatalf("seed %d: %s %s: %v\n%s", seed, action, key, err, text)
		}
		before := strings.Join(append(slices.Clone(h.lines[:span[0]]), ""), newline)
		after := strings.Join(append(slices.Clone(h.lines[min(span[1], len(h.lines)):]), ""), newline)
		if !strings.HasPrefix(got, before) || !strings.HasSuffix(got, after) || action == "add" && len(got) <= len(text) {
			t.Fatalf("seed %d: %s %s changed more than its node:\n%s\n----\n%s", seed, action, key, text, got)
		}
	}
}

func FuzzApply(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0], c[1])
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		want, err := manifest.Decode(other)
		if _, textErr := manifest.Decode(text); err != nil || textErr != nil || len(want) == 0 {
			return
		}
		got, err := apply(text, want)
		if read, _ := manifest.Decode(got); !errors.Is(err, errUnfit) && !reflect.DeepEqual(read, want) {
			t.Errorf("%v: %q does not read as %q", err, got, other)
		}
	})
}
