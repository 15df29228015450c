package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/view"
)

// maxAnswerBytes is the most JSON in one answer. It is about 15,000 tokens.
const maxAnswerBytes = 48 << 10

// tool is one view. The tags of Arguments and Answer make its schemas.
type tool[Arguments, Answer any] struct {
	name, title, description string
	// pageSize is the default of the argument limit. It is zero for a tool that has none.
	pageSize int
	// read gets the arguments twice: as they came, and as the parameters that a view's parser takes.
	read func(context.Context, Arguments, url.Values) (Answer, error)
}

func (t tool[Arguments, Answer]) addTo(s *server) {
	mcp.AddTool(s.protocol, &mcp.Tool{
		Name:        t.name,
		Title:       t.title,
		Description: t.description,
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false),
		},
	}, t.call)
}

// call reads a shorter page if the answer is too large. Cutting the page instead would make its cursor skip the rest.
func (t tool[Arguments, Answer]) call(
	ctx context.Context, _ *mcp.CallToolRequest, arguments Arguments,
) (_ *mcp.CallToolResult, none Answer, _ error) {
	values, err := parametersOf(arguments)
	if err != nil {
		return nil, none, err
	}
	if t.pageSize > 0 && !values.Has("limit") {
		values.Set("limit", strconv.Itoa(t.pageSize))
	}
	for {
		answer, err := t.read(ctx, arguments, values)
		if err != nil {
			return nil, none, err
		}
		text, err := encode(answer)
		if err != nil {
			return nil, none, err
		}
		if len(text) <= maxAnswerBytes {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, answer, nil
		}
		limit, _ := strconv.Atoi(values.Get("limit"))
		if limit <= 1 {
			return nil, none, fmt.Errorf("the shortest answer has %d bytes, and the limit is %d; "+
				"ask for less, such as for a few clusters", len(text), maxAnswerBytes)
		}
		values.Set("limit", strconv.Itoa(max(1, min(limit/2, limit*maxAnswerBytes/len(text)))))
	}
}

// parametersOf takes a struct whose fields are texts, lists of them, numbers and booleans.
func parametersOf[Arguments any](arguments Arguments) (url.Values, error) {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return nil, err
	}
	values := url.Values{}
	for name, field := range fields {
		var list []string
		var text string
		switch {
		case json.Unmarshal(field, &list) == nil:
			values[name] = list
		case json.Unmarshal(field, &text) == nil:
			values.Set(name, text)
		default:
			values.Set(name, string(field))
		}
	}
	return values, nil
}

// encode leaves <, > and & as they are, which a model reads more easily than their escapes.
func encode[Answer any](answer Answer) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(answer)
	return escape.JSON(strings.TrimSpace(text.String())), err
}

// readView reads a time with no zone in that of this machine, as the other commands do.
func readView[Query, View any](
	ctx context.Context, s *server, values url.Values,
	parse func(url.Values, time.Time) (Query, error),
	read func(context.Context, view.Access, Query) (View, error),
) (none View, _ error) {
	query, err := parse(values, time.Now())
	if err != nil {
		return none, err
	}
	return read(ctx, s.access(ctx), query)
}
