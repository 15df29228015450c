package agent

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
)

// checkRestoreRequest returns why a request of a restore is refused, or nil if it may go to the API server. A restore
// reads and writes whole objects. It never needs a token, a proxy, or a way into a container.
func checkRestoreRequest(r *http.Request) error {
	writes := []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	switch {
	case r.Method != http.MethodGet && !slices.Contains(writes, r.Method):
		return fmt.Errorf("the method is %s", r.Method)
	case r.URL.RawPath != "" || !isRestorePath(r.Method, r.URL.Path):
		return errors.New("the path is not that of discovery, of a list, or of one object")
	}
	return checkHeadersAndQuery(r, isRestoreParameter)
}

// isRestorePath allows no delete of a whole collection.
func isRestorePath(method, requested string) bool {
	if isAllowedPath(requested) && (method == http.MethodGet || method == http.MethodPost) {
		return true
	}
	// The name of a role may hold almost any character, so it is the one part that need not be a segment.
	parent, name := path.Split(requested)
	parent = strings.TrimSuffix(parent, "/")
	if method == http.MethodPost || name == "" || name == "." || name == ".." || !isAllowedPath(parent) {
		return false
	}
	parts := strings.Split(parent, "/")[1:]
	switch parts[0] {
	case "api":
		return len(parts) > 2 && isCollection(parts[2:])
	case "apis":
		return len(parts) > 3 && isCollection(parts[3:])
	}
	return false
}

func isRestoreParameter(name string) bool {
	switch name {
	case "dryRun", "fieldManager", "fieldValidation", "force", "gracePeriodSeconds", "propagationPolicy":
		return true
	}
	return isAllowedParameter(name)
}

// forwardedRestoreHeaders is forwardedHeaders for a restore. The user agent names the field manager of a write that
// gives none.
func forwardedRestoreHeaders(from http.Header) http.Header {
	kept := forwardedHeaders(from)
	for _, name := range []string{"Content-Type", "User-Agent"} {
		if values := from[name]; values != nil {
			kept[name] = values
		}
	}
	return kept
}
