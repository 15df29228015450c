package view

import "github.com/backflow-hub/backflow/engine/restore"

// Readiness is how the objects of a restore stood when it stopped waiting.
type Readiness struct {
	Ready    int        `json:"ready"`
	NotReady []NotReady `json:"notReady"`
}

// NotReady is an object that is not ready, or was deleted and is not gone.
type NotReady struct {
	Object
	// Status is that of kstatus.
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// NewReadiness describes the result of restore.Plan.Wait.
func NewReadiness(ready int, notReady []restore.NotReady) *Readiness {
	r := &Readiness{Ready: ready, NotReady: []NotReady{}}
	for _, o := range notReady {
		r.NotReady = append(r.NotReady, NotReady{newObject(o.ID), o.Status, o.Reason})
	}
	return r
}
