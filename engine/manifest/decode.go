package manifest

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

const (
	maxDepth    = 200
	maxExpanded = 16 << 20
	maxSize     = 8 << 20
)

var (
	errTooDeep   = errors.New("it is nested more than 200 levels deep")
	errTooLarge  = errors.New("it takes more than 8 MiB as YAML")
	errAliasBomb = errors.New("its aliases expand to more than 16 MiB")
	// The parser reads only up to an end marker, and would drop the rest in silence.
	afterEnd  = regexp.MustCompile(`(?m)^\.\.\.[ \t]*(#.*)?\r?\n(\s*#.*\n)*\s*[^\s#%]`)
	errorLine = regexp.MustCompile(`^yaml: line (\d+): `)
	inBraces  = regexp.MustCompile(`\A\x{FEFF}?(---)?(\s|#.*\n)*\{`)
	anchor    = regexp.MustCompile(`(^|[\s\[{,:])&[^\s&]`)
)

// Split cuts a file into documents that add up to its exact bytes. Each has the
// "---" line that starts it.
func Split(content string) []string {
	var docs []string
	start, at := 0, 0
	for line := range strings.Lines(content) {
		if at > 0 && HasMarker(line) {
			docs, start = append(docs, content[start:at]), at
		}
		at += len(line)
	}
	return append(docs, content[start:])
}

// HasMarker reports whether text starts with a "---" line.
func HasMarker(text string) bool {
	rest, ok := strings.CutPrefix(text, "---")
	return ok && (rest == "" || strings.ContainsRune(" \t\r\n", rune(rest[0])))
}

// Decode reads one YAML document as kubectl does. It returns nil for a document
// that is blank or no map.
func Decode(doc string) (Map, error) {
	if err := CheckAliases(doc); err != nil {
		return nil, err
	}
	if strings.Contains(doc, "\n...") && afterEnd.MatchString(doc) {
		return nil, errors.New(`a document follows "..." without a "---" line; add one`)
	}
	// The parser would see documents here that Split does not.
	if strings.Contains(doc, "\r---") {
		return nil, errors.New("its lines end in CR alone; save it with LF or CRLF")
	}
	data, err := yaml.YAMLToJSON([]byte(doc))
	var v any
	if err == nil {
		err = json.Unmarshal(data, &v)
	}
	if err != nil && strings.Contains(err.Error(), "exceeded max depth") || tooDeep(v, 0) {
		return nil, errTooDeep
	}
	if err == nil && goesOnAfterBraces(doc) {
		return nil, errors.New(`more follows its closing brace; put a "---" line between documents`)
	}
	m, _ := v.(Map)
	return m, err
}

// goesOnAfterBraces finds text after a document in braces, such as a second JSON
// value. The parser stops at the closing brace, and would drop the rest in silence.
func goesOnAfterBraces(doc string) bool {
	if !inBraces.MatchString(doc) {
		return false
	}
	decoder := yamlv3.NewDecoder(strings.NewReader(doc))
	var first, second yamlv3.Node
	if decoder.Decode(&first) != nil {
		return false
	}
	err := decoder.Decode(&second)
	return err != nil && !errors.Is(err, io.EOF)
}

func tooDeep(node any, depth int) bool {
	switch node := node.(type) {
	case Map:
		for _, value := range node {
			if tooDeep(value, depth+1) {
				return true
			}
		}
	case []any:
		for _, item := range node {
			if tooDeep(item, depth+1) {
				return true
			}
		}
	}
	return depth > maxDepth
}

// CheckAliases returns an error if a text's aliases make it far larger than it
// is. The libraries count nodes, and miss a long string that is used many times.
func CheckAliases(text string) error {
	if !strings.Contains(text, "*") || !strings.Contains(text, "&") {
		return nil
	}
	// The parser reads UTF-16 too, in which the pattern finds nothing.
	if utf8.ValidString(text) && !anchor.MatchString(text) {
		return nil
	}
	sizes := map[*yamlv3.Node]int{}
	var measure func(*yamlv3.Node) int
	measure = func(n *yamlv3.Node) int {
		if n.Alias != nil {
			return sizes[n.Alias]
		}
		// An alias inside its own anchor never ends. A node costs about 64 bytes.
		size := 64 + len(n.Value)
		sizes[n] = maxExpanded
		for _, child := range n.Content {
			size = min(size+measure(child), maxExpanded)
		}
		sizes[n] = size
		return size
	}
	for d := yamlv3.NewDecoder(strings.NewReader(text)); ; {
		var doc yamlv3.Node
		if d.Decode(&doc) != nil {
			return nil
		}
		if measure(&doc) >= maxExpanded {
			return errAliasBomb
		}
	}
}

// Locate gives Decode's error with its place, for a document that starts at a
// line of a file. It drops what the parser quotes, which may be a secret.
func Locate(err error, file string, line int) error {
	if at, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", file, line+at.line-1, err)
	}
	message := err.Error()
	if m := errorLine.FindStringSubmatch(message); m != nil {
		offset, _ := strconv.Atoi(m[1])
		message, line = message[len(m[0]):], line+offset-1
	}
	if strings.HasPrefix(message, "yaml: unknown anchor") {
		message = "a value in this document starts with *, and is no alias; put it in quotes"
	}
	for _, quoting := range []string{"map[", "`", "key: ", "anchor '"} {
		message, _, _ = strings.Cut(message, quoting)
	}
	return fmt.Errorf("%s:%d: %.200s", file, line, message)
}

// Identify returns the identity and version that a document states. It reports
// false for one that is no Kubernetes object.
func Identify(doc Map) (ID, bool) {
	meta := child(doc, "metadata")
	id := ID{Kind: text(doc, "kind"), Namespace: text(meta, "namespace"), Name: text(meta, "name"), Version: text(doc, "apiVersion")}
	if group, version, ok := strings.Cut(id.Version, "/"); ok {
		id.Group, id.Version = group, version
	}
	return id, id.Version != "" && id.Kind != "" && id.Name != ""
}
