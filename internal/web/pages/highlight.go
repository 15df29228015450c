package pages

import (
	"html"
	"html/template"
	"regexp"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

const (
	// A longer line, and the lines after so many, are shown with no colours. Lexing them would delay the page.
	maxHighlightedBytes = 400
	maxHighlightedLines = 2000
)

// yamlLexer reads one line of YAML. It has rules of its own because importing chroma's lexers package parses the
// headers of all its languages whenever any command starts.
var yamlLexer = sync.OnceValue(func() chroma.Lexer {
	const (
		doubleQuoted = `"(?:[^"\\]|\\.)*"`
		singleQuoted = `'(?:[^']|'')*'`
		end          = `(?= +#| *$)`
	)
	return chroma.MustNewLexer(&chroma.Config{Name: "YAML"}, func() chroma.Rules {
		return chroma.Rules{
			"root": {
				{Pattern: ` +`, Type: chroma.Text},
				{Pattern: `#.*`, Type: chroma.Comment},
				{Pattern: `-(?= |$)`, Type: chroma.Punctuation},
				{
					Pattern: `(` + doubleQuoted + `|` + singleQuoted + `|[^"'{\[].*?)(:)(?= |$)`,
					Type:    chroma.ByGroups(chroma.NameTag, chroma.Punctuation), Mutator: chroma.Push("value"),
				},
				chroma.Default(chroma.Push("value")),
			},
			"value": {
				{Pattern: ` +`, Type: chroma.Text},
				{Pattern: `#.*`, Type: chroma.Comment},
				{Pattern: doubleQuoted + `|` + singleQuoted, Type: chroma.LiteralString},
				{Pattern: `(?:true|false|null|~)` + end, Type: chroma.KeywordConstant},
				{Pattern: `[-+]?\d+(?:\.\d+)?` + end, Type: chroma.LiteralNumber},
				{Pattern: `(?:[|>][-+\d]*|\{\}|\[\])` + end, Type: chroma.Punctuation},
				{Pattern: `.+?` + end, Type: chroma.Literal},
			},
		}
	})
})

// blockStart matches a line that opens a block of text. Its first group is what precedes the key.
var blockStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^( *(?:- +)*?)(?:- +|[^-# ].*: +)[|>][-+\d]* *(?:#.*)?$`)
})

// document is YAML that is split into lines.
type document struct {
	lines []string
	// inBlock tells the lines of a block of text, such as a file in a ConfigMap. They may only look like YAML.
	inBlock []bool
}

func newDocument(lines []string) document {
	d := document{lines: lines, inBlock: make([]bool, len(lines))}
	blockIndent := -1
	for i, line := range lines {
		if blockIndent >= 0 && (strings.TrimSpace(line) == "" || indentOf(line) > blockIndent) {
			d.inBlock[i] = true
			continue
		}
		blockIndent = -1
		if len(line) > maxHighlightedBytes || !strings.ContainsAny(line, "|>") {
			continue
		}
		if start := blockStart().FindStringSubmatch(line); start != nil {
			blockIndent = len(start[1])
		}
	}
	return d
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// isYAML reports whether a line, counted from 1, is not in a block of text.
func (d document) isYAML(number int) bool {
	return number < 1 || number > len(d.lines) || !d.inBlock[number-1]
}

// pathTo returns the keys that a line, counted from 1, is under.
func (d document) pathTo(number int) []string {
	if number < 1 || number > len(d.lines) {
		return nil
	}
	// The dash of a list's item counts as indentation.
	keyAt := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	var path []string
	depth := keyAt(d.lines[number-1])
	for i := number - 2; i >= 0 && depth > 0; i-- {
		line := d.lines[i]
		key, _, isKey := strings.Cut(line[keyAt(line):], ":")
		if d.inBlock[i] || !isKey || keyAt(line) >= depth || strings.HasPrefix(key, "#") {
			continue
		}
		path = append([]string{key}, path...)
		depth = keyAt(line)
	}
	return path
}

// span is the bytes of a line from start up to end.
type span struct{ start, end int }

// highlight returns a line as HTML, with chroma's classes if it is YAML, and with one span marked.
func highlight(line string, isYAML bool, marked span) template.HTML {
	var out strings.Builder
	at := 0
	for _, token := range tokensOf(line, isYAML) {
		class := chroma.StandardTypes[token.Type]
		if class != "" {
			out.WriteString(`<span class="` + class + `">`)
		}
		text := token.Value
		start, end := min(max(marked.start-at, 0), len(text)), min(max(marked.end-at, 0), len(text))
		out.WriteString(html.EscapeString(text[:start]))
		if start < end {
			out.WriteString("<mark>" + html.EscapeString(text[start:end]) + "</mark>")
		}
		out.WriteString(html.EscapeString(text[end:]))
		if class != "" {
			out.WriteString("</span>")
		}
		at += len(text)
	}
	return template.HTML(out.String()) //nolint:gosec // Each piece of the line is escaped above.
}

// tokensOf returns tokens that add up to exactly the line.
func tokensOf(line string, isYAML bool) []chroma.Token {
	plain := []chroma.Token{{Type: chroma.Text, Value: line}}
	if !isYAML || len(line) > maxHighlightedBytes {
		return plain
	}
	tokens, err := chroma.Tokenise(yamlLexer(), &chroma.TokeniseOptions{State: "root"}, line)
	// The lexer replaces bytes that are not UTF-8.
	if err != nil || chroma.Stringify(tokens...) != line {
		return plain
	}
	return tokens
}
