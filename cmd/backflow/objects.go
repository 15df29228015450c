package main

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/restore"
)

// parseScope reads objects as kubectl names them: TYPE/NAME..., or TYPE[,TYPE] [NAME...].
func parseScope(args, namespaces []string, selector string) (s restore.Scope, err error) {
	for _, namespace := range namespaces {
		if namespace = strings.TrimSpace(namespace); namespace == "" {
			return s, errors.New("--namespace must not be empty")
		}
		s.Namespaces = append(s.Namespaces, namespace)
	}
	if s.Selector, err = labels.Parse(selector); err != nil {
		return s, fmt.Errorf("--selector: %w", err)
	}
	for i, arg := range args {
		kind, name, paired := strings.Cut(arg, "/")
		switch {
		case paired != strings.Contains(args[0], "/") || kind == "" || paired && name == "":
			return s, fmt.Errorf("%q names no object here; write TYPE/NAME for each, or TYPE and then names", arg)
		case paired:
			s.Refs = append(s.Refs, restore.Ref{Type: kind, Name: name})
		case i > 0 || len(args) == 1:
			if i > 0 {
				name = arg
			}
			for kind := range strings.SplitSeq(args[0], ",") {
				s.Refs = append(s.Refs, restore.Ref{Type: kind, Name: name})
			}
		}
	}
	return s, nil
}

// objectJSON is how every command's JSON names an object.
type objectJSON struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

func objectOf(id manifest.ID) objectJSON {
	return objectJSON{strings.TrimPrefix(id.Group+"/"+id.Version, "/"), id.Kind, id.Namespace, id.Name}
}
