package author

import (
	"encoding/json"
	"errors"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/commit"
)

// wireFact is a fact between replicas, which may be of different releases.
type wireFact struct {
	Group, Resource, Namespace, Name, Version string
	Author                                    commit.Author
	AuditID, UID, Base, Manager               string
	Received, Answered                        time.Time
	Certain, Creates, Blind                   bool
	// Collection is a label selector and a field selector.
	Collection *[2]string
}

func (f *fact) MarshalJSON() ([]byte, error) {
	w := wireFact{f.group, f.resource, f.namespace, f.name, f.version, f.author.Value(),
		f.auditID, f.uid, f.base, f.manager, f.received, f.answered, f.certain, f.creates, f.blind, nil}
	if c := f.collection; c != nil {
		w.Collection = &[2]string{c.labels.String(), c.fields.String()}
	}
	return json.Marshal(w)
}

func (f *fact) UnmarshalJSON(data []byte) error {
	var w wireFact
	if err := json.Unmarshal(data, &w); err != nil {
		return err
	}
	*f = fact{subject: subject{w.Group, w.Resource, w.Namespace, w.Name, w.Version}, author: unique.Make(w.Author),
		auditID: w.AuditID, uid: w.UID, base: w.Base, manager: w.Manager, received: w.Received, answered: w.Answered,
		certain: w.Certain, creates: w.Creates, blind: w.Blind}
	if w.Collection == nil {
		return nil
	}
	byLabel, labelErr := labels.Parse(w.Collection[0])
	byField, fieldErr := fields.ParseSelector(w.Collection[1])
	f.collection = &collection{byLabel, byField}
	return errors.Join(labelErr, fieldErr)
}
