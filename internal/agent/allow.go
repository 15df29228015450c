package agent

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// segment is the form of a group, a version, a namespace and a resource. It leaves nothing, such as a dot segment or
// an escape, that the API server could read differently.
var segment = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`)

// checkRequest returns why a request of the hub is refused, or nil if it may go to the API server.
func checkRequest(r *http.Request) error {
	switch {
	case r.Method != http.MethodGet:
		return fmt.Errorf("the method is %s", r.Method)
	case r.ContentLength != 0:
		return errors.New("it has a body")
	case r.URL.RawPath != "" || !isAllowedPath(r.URL.Path):
		return errors.New("the path is not that of discovery, of a list, or of the Namespace kube-system")
	}
	return checkHeadersAndQuery(r, isAllowedParameter)
}

func checkHeadersAndQuery(r *http.Request, isAllowed func(parameter string) bool) error {
	for name := range r.Header {
		if name == "Authorization" || name == "Upgrade" || strings.HasPrefix(name, "Impersonate-") {
			return fmt.Errorf("it has the header %s", name)
		}
	}
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return errors.New("its query does not parse")
	}
	for name := range query {
		if !isAllowed(name) {
			return fmt.Errorf("it has the parameter %q", name)
		}
	}
	return nil
}

func isAllowedPath(path string) bool {
	// The UID of kube-system identifies the cluster.
	if path == "/version" || path == "/api/v1/namespaces/kube-system" {
		return true
	}
	rest, absolute := strings.CutPrefix(path, "/")
	parts := strings.Split(rest, "/")
	if !absolute || slices.ContainsFunc(parts, func(part string) bool { return !segment.MatchString(part) }) {
		return false
	}
	switch parts[0] {
	case "api":
		return len(parts) <= 2 || isCollection(parts[2:])
	case "apis":
		return len(parts) <= 3 || isCollection(parts[3:])
	}
	// The schema of a group version has the defaults of its custom types.
	return len(parts) == 5 && strings.HasPrefix(path, "/openapi/v3/apis/")
}

// isCollection reports whether the API server takes what follows a group version for a list or a watch.
func isCollection(parts []string) bool {
	switch len(parts) {
	case 1:
		// These two are old verbs in the path, and not resources.
		return parts[0] != "proxy" && parts[0] != "watch"
	case 3:
		// These two are subresources of the Namespace, and not resources in it.
		return parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize"
	}
	return false
}

func isAllowedParameter(name string) bool {
	switch name {
	case "limit", "continue", "labelSelector", "fieldSelector", "resourceVersion", "resourceVersionMatch",
		"watch", "allowWatchBookmarks", "sendInitialEvents", "timeout", "timeoutSeconds":
		return true
	case "hash":
		// The API server redirects a request for a schema to one with its hash.
		return true
	}
	return false
}

// forwardedHeaders returns the only headers of the hub that the API server gets.
func forwardedHeaders(from http.Header) http.Header {
	kept := http.Header{}
	for _, name := range []string{"Accept", "Accept-Encoding", "If-None-Match"} {
		if values := from[name]; values != nil {
			kept[name] = values
		}
	}
	return kept
}
