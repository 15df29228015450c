package main

import "github.com/backflow-hub/backflow/engine/catalog"

// sensitive lists the types that the target's hub encrypts. It is empty without a target, or if the hub has not said.
func (l *location) sensitive() catalog.Names {
	if l.target == nil {
		return nil
	}
	return l.target.Status.SensitiveResources
}
