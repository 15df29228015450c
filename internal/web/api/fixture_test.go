package api

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// client checks each answer that it gets against the OpenAPI document.
type client struct {
	handler  http.Handler
	document *openapi3.T
}

func as(access view.Access) reader.Identify {
	return func(*http.Request) (reader.Reader, error) { return reader.Reader{Access: access}, nil }
}

// newClient loads the document as a user would, and makes it refuse the fields that it does not name.
func newClient(t *testing.T, options Options) client {
	t.Helper()
	g := NewWithT(t)
	c := client{handler: New(options)}
	served := c.send(http.MethodGet, DocumentPath)
	g.Expect(served.Code).To(Equal(http.StatusOK), served.Body.String())
	var err error
	c.document, err = openapi3.NewLoader().LoadFromData(served.Body.Bytes())
	g.Expect(err).NotTo(HaveOccurred())
	for _, schema := range c.document.Components.Schemas {
		schema.Value.AdditionalProperties.Has = new(false)
	}
	return c
}

func (c client) send(method, address string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	c.handler.ServeHTTP(recorder, httptest.NewRequest(method, address, nil))
	return recorder
}

// get takes an address after Root.
func (c client) get(t *testing.T, address string) *httptest.ResponseRecorder {
	t.Helper()
	g := NewWithT(t)
	answer := c.send(http.MethodGet, Root+address)
	path, _, _ := strings.Cut(address, "?")
	responses := c.document.Paths.Value(path).Get.Responses
	response := responses.Status(answer.Code)
	if answer.Code == http.StatusInternalServerError {
		response = responses.Default()
	}
	g.Expect(response).NotTo(BeNil(), "%s: the status %d is not documented", address, answer.Code)
	content := response.Value.Content.Get(answer.Header().Get("Content-Type"))
	g.Expect(content).NotTo(BeNil(), "%s: the content type is not documented", address)

	var body any
	g.Expect(json.Unmarshal(answer.Body.Bytes(), &body)).To(Succeed())
	g.Expect(content.Schema.Value.VisitJSON(body, openapi3.EnableFormatValidation())).To(Succeed(), address)
	return answer
}

// read expects the status 200.
func read[View any](t *testing.T, c client, address string) (result View) {
	t.Helper()
	g := NewWithT(t)
	answer := c.get(t, address)
	g.Expect(answer.Code).To(Equal(http.StatusOK), "%s: %s", address, answer.Body)
	g.Expect(json.Unmarshal(answer.Body.Bytes(), &result)).To(Succeed())
	return result
}

func errorOf(t *testing.T, answer *httptest.ResponseRecorder) string {
	t.Helper()
	g := NewWithT(t)
	g.Expect(answer.Header().Get("Content-Type")).To(Equal("application/json"))
	var body errorBody
	g.Expect(json.Unmarshal(answer.Body.Bytes(), &body)).To(Succeed())
	return body.Error
}
