package manifest

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/manifest/internal/plainyaml"
)

var (
	// textAfterEndMarker finds content after a "..." line. The parser stops at that line, and reports nothing.
	textAfterEndMarker = regexp.MustCompile(`(?m)^\.\.\.[ \t]*(#.*)?\r?\n(\s*#.*\n)*\s*[^\s#%]`)
	startsWithBrace    = regexp.MustCompile(`\A\x{FEFF}?(---)?(\s|#.*\n)*\{`)
	errorLinePrefix    = regexp.MustCompile(`^yaml: line (\d+): `)
)

// Split cuts a file into documents that add up to its exact bytes. Each keeps the "---" line that starts it.
func Split(content string) []string {
	var docs []string
	start, offset := 0, 0
	for line := range strings.Lines(content) {
		if offset > 0 && HasMarker(line) {
			docs = append(docs, content[start:offset])
			start = offset
		}
		offset += len(line)
	}
	return append(docs, content[start:])
}

// HasMarker reports whether text starts with a "---" line.
func HasMarker(text string) bool {
	rest, ok := strings.CutPrefix(text, "---")
	return ok && (rest == "" || strings.ContainsRune(" \t\r\n", rune(rest[0])))
}

// Decode reads one YAML document as kubectl does. It returns nil for a document
// that is blank or is not a map.
func Decode(doc string) (Map, error) {
	if plain, ok := plainyaml.Decode(doc); ok {
		return plain, nil
	}
	if err := CheckAliases(doc); err != nil {
		return nil, err
	}
	if strings.Contains(doc, "\n...") && textAfterEndMarker.MatchString(doc) {
		return nil, errors.New(`a document follows "..." without a "---" line; add one`)
	}
	// The parser would see documents here that Split does not.
	if strings.Contains(doc, "\r---") {
		return nil, errors.New("its lines end in CR alone; save it with LF or CRLF")
	}
	var value any
	data, err := yaml.YAMLToJSON([]byte(doc))
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	tooDeepToParse := err != nil && strings.Contains(err.Error(), "exceeded max depth")
	if tooDeepToParse || isTooDeep(value, 0) {
		return nil, errTooDeep
	}
	if err == nil && hasTextAfterBraces(doc) {
		return nil, errors.New(`more follows its closing brace; put a "---" line between documents`)
	}
	obj, _ := value.(Map)
	return obj, err
}

// hasTextAfterBraces finds text after a document in braces, such as a second JSON
// value. The parser stops at the closing brace, and reports nothing.
func hasTextAfterBraces(doc string) bool {
	if !startsWithBrace.MatchString(doc) {
		return false
	}
	decoder := yamlv3.NewDecoder(strings.NewReader(doc))
	var first, second yamlv3.Node
	if err := decoder.Decode(&first); err != nil {
		return false
	}
	err := decoder.Decode(&second)
	return err != nil && !errors.Is(err, io.EOF)
}

// Locate adds the file and the line to an error of Decode or DecodeJSON, for a document that starts at the given line.
// It drops whatever the parser quotes from the document, because that may be a secret.
func Locate(err error, file string, line int) error {
	if lineErr, ok := errors.AsType[lineError](err); ok {
		return fmt.Errorf("%s:%d: %w", file, line+lineErr.line-1, err)
	}
	message := err.Error()
	match := errorLinePrefix.FindStringSubmatch(message)
	if match != nil {
		lineInDoc, _ := strconv.Atoi(match[1])
		line += lineInDoc - 1
		message = strings.TrimPrefix(message, match[0])
	}
	if strings.HasPrefix(message, "yaml: unknown anchor") {
		message = "a value in this document starts with *, and is no alias; put it in quotes"
	}
	for _, quoteStart := range []string{"map[", "`", "key: ", "anchor '"} {
		message, _, _ = strings.Cut(message, quoteStart)
	}
	return fmt.Errorf("%s:%d: %.200s", file, line, message)
}
