package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// Page is a hub's page, and one user's way to it.
type Page struct {
	// URL has no slash at its end.
	URL string
	// Token is sent as a bearer token, unless it is empty.
	Token  string
	Client *http.Client
}

// StartWithPage is Start for a hub that also serves the page, over plain HTTP on a free port. The user is Admin.
func (h *Hub) StartWithPage(ctx context.Context, flags ...string) (Page, error) {
	address := FreeAddress()
	page := Page{URL: "http://" + address, Token: h.cluster.Token(Admin), Client: h.cluster.fleet.network.httpClient()}
	return page, h.Start(ctx, append([]string{"--ui-bind-address", address, "--ui-url", page.URL}, flags...)...)
}

// As returns the page for the user of another token.
func (p Page) As(token string) Page {
	p.Token = token
	return p
}

// Open sends a GET for a path with its query. The caller must close the body.
func (p Page) Open(ctx context.Context, path string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+path, nil)
	if err != nil {
		return nil, err
	}
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	return p.Client.Do(request)
}

// Get returns the status and the body of an answer.
func (p Page) Get(ctx context.Context, path string) (status int, body string, _ error) {
	response, err := p.Open(ctx, path)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	return response.StatusCode, string(data), err
}

// ReadJSON decodes an answer of the API. Any status but 200 is an error.
func ReadJSON[T any](ctx context.Context, page Page, path string) (value T, _ error) {
	status, body, err := page.Get(ctx, path)
	if err != nil {
		return value, err
	}
	if status != http.StatusOK {
		return value, fmt.Errorf("%s answers %d: %.500s", path, status, body)
	}
	err = json.Unmarshal([]byte(body), &value)
	return value, err
}
