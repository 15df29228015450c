package escape

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEscapes(t *testing.T) {
	const ordinary = "Zoë 山田 می\u200cخواهم 👩\u200d💻 C:\\new \ufffd"
	for _, test := range []struct{ in, line, text, message string }{
		{"", "", "", ""},
		{ordinary, ordinary, ordinary, ordinary},
		{"a\x1b[2Jb", `a\x1b[2Jb`, `a\x1b[2Jb`, `a\x1b[2Jb`},
		{"a\r\n\tb\n", `a\r\n\tb\n`, "a\\r\n\tb\n", "a b"},
		{"\x00\x7f\u0085\u009b", `\x00\x7f\u0085\u009b`, `\x00\x7f\u0085\u009b`, `\x00\x7f\u0085\u009b`},
		{"not\x9bUTF-8", `not\x9bUTF-8`, `not\x9bUTF-8`, `not\x9bUTF-8`},
		{"eve\u202egnp", `eve\u202egnp`, `eve\u202egnp`, `eve\u202egnp`},
	} {
		if got := Line(test.in); got != test.line {
			t.Errorf("Line(%q) = %q, want %q", test.in, got, test.line)
		}
		if got := Text(test.in); got != test.text {
			t.Errorf("Text(%q) = %q, want %q", test.in, got, test.text)
		}
		if got := Message(test.in); got != test.message {
			t.Errorf("Message(%q) = %q, want %q", test.in, got, test.message)
		}
	}
}

func TestEveryDirectionCharacterIsEscaped(t *testing.T) {
	for _, r := range "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u206a\u2028\u2029" {
		if got := Text(string(r)); !strings.HasPrefix(got, `\u`) {
			t.Errorf("%U became %q", r, got)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("a\u202e\x1b\n\x7f\u009b\\\u2066\"é")
	f.Add("\xff\xe2\x80")
	f.Fuzz(func(t *testing.T, text string) {
		line := Line(text)
		if strings.ContainsFunc(line, Needed) || !utf8.ValidString(line) || Line(line) != line {
			t.Errorf("Line(%q) = %q", text, line)
		}
		if !utf8.ValidString(text) {
			return
		}
		encoded, err := json.Marshal(text)
		if err != nil {
			t.Fatal(err)
		}
		escaped := JSON(string(encoded))
		var decoded string
		err = json.Unmarshal([]byte(escaped), &decoded)
		if err != nil || decoded != text || strings.ContainsFunc(escaped, Needed) {
			t.Errorf("JSON of %q is %s, which decodes to %q: %v", text, escaped, decoded, err)
		}
	})
}
