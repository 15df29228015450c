package mcpserver

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
)

// indexed is a history whose index is complete.
type indexed struct{ access view.Access }

func (i indexed) Access() view.Access { return i.access }

func (indexed) WaitUntilIndexed(context.Context) error { return nil }

func connect(t *testing.T, options Options) *mcp.ClientSession {
	t.Helper()
	g := NewWithT(t)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err := New(options).Connect(t.Context(), serverEnd, nil)
	g.Expect(err).NotTo(HaveOccurred())
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// call returns the text of a tool's answer. The arguments are JSON.
func call(t *testing.T, session *mcp.ClientSession, name, arguments string) (text string, isError bool) {
	t.Helper()
	g := NewWithT(t)
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Content).To(HaveLen(1))
	text = result.Content[0].(*mcp.TextContent).Text
	if !result.IsError {
		g.Expect(json.Marshal(result.StructuredContent)).To(MatchJSON(text))
		g.Expect(len(text)).To(BeNumerically("<=", maxAnswerBytes))
		g.Expect(text).NotTo(ContainSubstring(`":null`))
	}
	return text, result.IsError
}

// ask expects an answer.
func ask[Answer any](t *testing.T, session *mcp.ClientSession, name, arguments string) (answer Answer) {
	t.Helper()
	g := NewWithT(t)
	text, isError := call(t, session, name, arguments)
	g.Expect(isError).To(BeFalse(), text)
	g.Expect(json.Unmarshal([]byte(text), &answer)).To(Succeed())
	return answer
}
