package commit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"time"
)

const (
	maxMessage = 64 << 10
	// maxRenderTime is a hundred times what a message for a large window takes.
	maxRenderTime = 250 * time.Millisecond
	// maxBuilt bounds all the text that functions return for one message.
	maxBuilt = 8 << 20
)

var typeVariable = regexp.MustCompile(`\.(Group|Version|APIVersion|Resource|Revision)\b`)

var errTooLong = errors.New("it writes more than 64 KiB")

// Templates make commit messages. The zero value gives the default ones.
type Templates struct {
	event, group, reconcile *template.Template
	// These are false if no template has the variable, whose value then need not be worked out.
	useSummary, useBody bool
	// perType is true if the snapshots' template names a type, so that each type needs a commit of its own.
	perType bool
}

// ParseTemplates parses and tries the templates, of which any may be empty.
func ParseTemplates(event, group, reconcile string) (Templates, error) {
	all := event + group + reconcile
	t := Templates{useSummary: strings.Contains(all, "Summary"), useBody: strings.Contains(all, "Body")}
	t.perType = typeVariable.MatchString(reconcile)
	var errs [3]error
	eventSample, groupSample, reconcileSample := samples()
	t.event, errs[0] = parseTemplate("eventTemplate", event, eventSample)
	t.group, errs[1] = parseTemplate("groupTemplate", group, groupSample)
	t.reconcile, errs[2] = parseTemplate("reconcileTemplate", reconcile, reconcileSample)
	return t, errors.Join(errs[:]...)
}

func parseTemplate[Data any](name, text string, sample Data) (*template.Template, error) {
	if text == "" {
		return nil, nil
	}
	if len(text) > maxMessage {
		return nil, fmt.Errorf("%s is longer than 64 KiB", name)
	}
	t, err := template.New(name).Option("missingkey=zero").Parse(strings.ReplaceAll(text, "\r\n", "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	calls := map[string][]string{}
	for _, defined := range t.Templates() {
		calls[defined.Name()] = meter(defined.Root)
	}
	// Recursion grows the stack faster than any deadline stops it, and an overflow ends the process.
	if recurses(name, calls, map[string]bool{}) {
		return nil, fmt.Errorf("%s: a template calls itself; use range", name)
	}
	if _, err := execute(t, sample); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

// meter puts an empty write before every node. A template cannot be cancelled,
// but it stops when its writer fails. It returns the templates that list calls.
func meter(list *parse.ListNode) (calls []string) {
	if list == nil {
		return nil
	}
	nodes := []parse.Node{&parse.TextNode{NodeType: parse.NodeText}}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		case *parse.TemplateNode:
			calls = append(calls, node.Name)
		}
		calls = append(append(calls, meter(branch.List)...), meter(branch.ElseList)...)
		nodes = append(nodes, node, nodes[0])
	}
	list.Nodes = nodes
	return calls
}

// recurses reports whether a template leads to a circle of calls. Open has the
// templates seen so far, with true for those on the way to this one.
func recurses(name string, calls map[string][]string, open map[string]bool) bool {
	if onTheWay, seen := open[name]; seen {
		return onTheWay
	}
	open[name] = true
	defer func() { open[name] = false }()
	return slices.ContainsFunc(calls[name], func(next string) bool { return recurses(next, calls, open) })
}

var widePattern = regexp.MustCompile(`%[^a-zA-Z%]*(\*|[0-9]{4})`)

// boundedFuncs replace the built-in functions that could grow a variable without ever writing it.
// They share a budget, so each message needs its own.
func boundedFuncs() template.FuncMap {
	built := 0
	bounded := func(fn func(...any) string) func(...any) (string, error) {
		return func(args ...any) (string, error) {
			size := 0
			for _, arg := range args {
				if size += len(fmt.Sprint(arg)); size > maxMessage {
					return "", errTooLong
				}
			}
			text := fn(args...)
			if len(text) > maxMessage {
				return "", errTooLong
			}
			if built += len(text); built > maxBuilt {
				return "", errors.New("it builds too much text")
			}
			return text, nil
		}
	}
	return template.FuncMap{
		"print": bounded(fmt.Sprint), "println": bounded(fmt.Sprintln), "html": bounded(template.HTMLEscaper),
		"js": bounded(template.JSEscaper), "urlquery": bounded(template.URLQueryEscaper),
		"printf": func(format string, args ...any) (string, error) {
			if widePattern.MatchString(format) || strings.Count(format, "%") > 100 {
				return "", errTooLong
			}
			return bounded(func(args ...any) string { return fmt.Sprintf(format, args...) })(args...)
		},
	}
}

func execute[Data any](t *template.Template, data Data) (string, error) {
	if t == nil {
		return "", nil
	}
	t, err := t.Clone()
	if err != nil {
		return "", err
	}
	out := &limitedWriter{deadline: time.Now().Add(maxRenderTime)}
	err = t.Funcs(boundedFuncs()).Execute(out, data)
	return out.text.String(), err
}

type limitedWriter struct {
	text     strings.Builder
	deadline time.Time
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	if w.text.Len()+len(p) > maxMessage {
		return 0, errTooLong
	}
	if time.Now().After(w.deadline) {
		return 0, errors.New("it runs for too long")
	}
	return w.text.Write(p)
}
