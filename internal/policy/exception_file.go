package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/manifest"
)

var errNoExceptions = errors.New("it is neither a list of exceptions nor a PolicyCheck")

// ParseExceptions reads a file whose documents are lists of exceptions, or PolicyChecks. Other objects may stand beside
// those, such as the ConfigMap of a policy.
func ParseExceptions(file, text string) (all Exceptions, _ error) {
	foundList, line := false, 1
	for _, document := range manifest.Split(strings.TrimPrefix(text, "\uFEFF")) {
		list, found, err := exceptionsIn(document)
		if err != nil {
			// The document may be a Secret, which the parser would quote.
			return nil, manifest.Locate(err, file, line)
		}
		foundList, line = foundList || found, line+strings.Count(document, "\n")
		for _, item := range list {
			e, err := decodeException(item)
			if err != nil {
				return nil, fmt.Errorf("%s: exceptions[%d]: %w", file, len(all), err)
			}
			all = append(all, e)
		}
	}
	if !foundList {
		return nil, fmt.Errorf("%s: %w", file, errNoExceptions)
	}
	if err := all.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return all, nil
}

// exceptionsIn reports false for a document that is blank, or is another object than a PolicyCheck.
func exceptionsIn(document string) (list []json.RawMessage, found bool, _ error) {
	if err := manifest.CheckAliases(document); err != nil {
		return nil, false, err
	}
	data, err := yaml.YAMLToJSONStrict([]byte(document))
	if err != nil || string(data) == "null" {
		return nil, false, err
	}
	if json.Unmarshal(data, &list) == nil {
		return list, true, nil
	}
	var object struct {
		Kind string `json:"kind"`
		Spec struct {
			Exceptions []json.RawMessage `json:"exceptions"`
		} `json:"spec"`
	}
	if json.Unmarshal(data, &object) != nil || object.Kind == "" {
		return nil, false, errNoExceptions
	}
	if object.Kind != "PolicyCheck" {
		return nil, false, nil
	}
	return object.Spec.Exceptions, true, nil
}

// decodeException refuses an unknown field, because a misspelled one would make the exception cover more.
func decodeException(item json.RawMessage) (Exception, error) {
	var stated struct {
		Exception
		Expires string `json:"expires"`
	}
	decoder := json.NewDecoder(strings.NewReader(string(item)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&stated); err != nil || stated.Expires == "" {
		return stated.Exception, err
	}
	var err error
	stated.Exception.Expires, err = ParseExpiry(stated.Expires)
	return stated.Exception, err
}

// ParseExpiry reads a time in RFC 3339, or a date, which stands for its start in UTC.
func ParseExpiry(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if expires, err := time.Parse(layout, text); err == nil {
			return expires, nil
		}
	}
	return time.Time{}, fmt.Errorf("expires: %q is no date (2027-03-01) or time (2027-03-01T12:00:00Z)", text)
}
