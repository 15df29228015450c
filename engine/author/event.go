package author

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"strings"
	"time"
	"unique"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	kjson "sigs.k8s.io/json"

	"github.com/backflow-hub/backflow/engine/commit"
)

// event is the few fields of an audit.k8s.io/v1 Event that say who and what. The
// rest, the bodies above all, is passed over by the decoder.
type event struct {
	AuditID      string                     `json:"auditID"`
	Stage        string                     `json:"stage"`
	Verb         string                     `json:"verb"`
	RequestURI   string                     `json:"requestURI"`
	UserAgent    string                     `json:"userAgent"`
	User         authenticationv1.UserInfo  `json:"user"`
	Impersonated *authenticationv1.UserInfo `json:"impersonatedUser"`
	Annotations  map[string]string          `json:"annotations"`
	Received     time.Time                  `json:"requestReceivedTimestamp"`
	Answered     time.Time                  `json:"stageTimestamp"`
	Ref          struct {
		metadata    `json:",inline"`
		Group       string `json:"apiGroup"`
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
	} `json:"objectRef"`
	Status struct {
		Code    int      `json:"code"`
		Details metadata `json:"details"`
	} `json:"responseStatus"`
	DryRun   dryRunOption `json:"requestObject"`
	Response *struct {
		Metadata metadata `json:"metadata"`
		// Details and Items are raw, since a custom resource may have any such field.
		Details json.RawMessage `json:"details"`
		Items   json.RawMessage `json:"items"`
	} `json:"responseObject"`
}

type metadata struct {
	Namespace         string `json:"namespace"`
	Name              string `json:"name"`
	UID               string `json:"uid"`
	ResourceVersion   string `json:"resourceVersion"`
	DeletionTimestamp string `json:"deletionTimestamp"`
}

// dryRunOption reads DeleteOptions, which clients send in the body.
type dryRunOption bool

func (d *dryRunOption) UnmarshalJSON(data []byte) error {
	var options struct {
		DryRun []string `json:"dryRun"`
	}
	*d = dryRunOption(bytes.Contains(data, []byte(`"dryRun"`)) && json.Unmarshal(data, &options) == nil && len(options.DryRun) > 0)
	return nil
}

// subject is what a fact is filed under.
type subject struct {
	group, resource, namespace, name string
	// version is the resourceVersion that a write answered with, deleted, or empty if it is not known.
	version string
}

const deleted = "deleted"

// fact is one successful request that may have changed an object.
type fact struct {
	subject
	author             unique.Handle[commit.Author]
	auditID, uid       string
	received, answered time.Time
	// certain is true where the request cannot have been one that changed nothing.
	certain, creates bool
	// blind is true where the bodies were not logged.
	blind bool
	// base is the version that an update was based on.
	base, manager string
	// collection is set for a deletecollection that does not list its objects.
	collection *collection

	// arrived is by the hub's clock, and spentOn is the version that a blind fact was credited with.
	arrived time.Time
	spentOn string
}

type collection struct {
	labels labels.Selector
	fields fields.Selector
}

// facts returns nothing for a request that cannot have changed what is mirrored.
func (e *event) facts() []*fact {
	_, rawQuery, _ := strings.Cut(e.RequestURI, "?")
	query, _ := url.ParseQuery(rawQuery)
	ref := e.Ref
	if e.Stage != "ResponseComplete" || e.Status.Code < 200 || e.Status.Code > 299 || query.Has("dryRun") ||
		ref.Subresource != "" && ref.Subresource != "scale" && ref.Subresource != "resize" {
		return nil
	}
	if ref.Group == "" && ref.Resource == "namespaces" {
		ref.Namespace = ""
	}
	author := authorOf(e.User, e.Impersonated)
	if author.Username == "" {
		return nil
	}
	agent, _, _ := strings.Cut(e.UserAgent, "/")
	f := &fact{
		subject: subject{group: clip(ref.Group), resource: clip(ref.Resource), namespace: clip(ref.Namespace), name: clip(ref.Name)},
		author:  unique.Make(author), auditID: clip(e.AuditID), uid: clip(cmp.Or(e.Status.Details.UID, ref.UID)),
		received: e.Received, answered: e.Answered, blind: e.Response == nil,
		manager: clip(cmp.Or(query.Get("fieldManager"), agent)),
	}
	var answer metadata
	if e.Response != nil {
		answer = e.Response.Metadata
		f.uid = clip(cmp.Or(answer.UID, f.uid))
	}

	switch e.Verb {
	case "create", "update", "patch":
		f.name, f.version = clip(cmp.Or(answer.Name, ref.Name)), clip(answer.ResourceVersion)
		f.creates, f.blind = e.Verb == "create" || e.Status.Code == 201, f.version == ""
		if f.creates && f.blind {
			// A uid that the client sent is not the one that the object got.
			f.uid = ""
		} else if e.Verb == "update" && !f.creates && ref.ResourceVersion != "0" {
			f.base = clip(ref.ResourceVersion)
		}
		if f.certain = f.creates || f.base != ""; f.base == "" || f.base != f.version {
			return []*fact{f}
		}
	case "delete":
		if e.DryRun {
			return nil
		}
		if f.version = deleted; e.Response != nil && f.uid == "" {
			_ = kjson.UnmarshalCaseSensitivePreserveInts(e.Response.Details, &answer)
			f.uid = clip(answer.UID)
		}
		// Deleting a terminating object succeeds again and again.
		f.certain, f.blind = answer.DeletionTimestamp == "", f.blind || f.uid == ""
		return []*fact{f}
	case "deletecollection":
		if f.version = deleted; !e.DryRun {
			return e.collectionFacts(f, query)
		}
	}
	return nil
}

func (e *event) collectionFacts(f *fact, query url.Values) (facts []*fact) {
	var items []struct {
		Metadata metadata `json:"metadata"`
	}
	if e.Response != nil && kjson.UnmarshalCaseSensitivePreserveInts(e.Response.Items, &items) == nil {
		for _, item := range items {
			// The items are as they were before the request.
			if item.Metadata.DeletionTimestamp == "" {
				one := *f
				one.name, one.uid = clip(item.Metadata.Name), clip(item.Metadata.UID)
				facts = append(facts, &one)
			}
		}
		return facts
	}
	byLabel, labelErr := labels.Parse(query.Get("labelSelector"))
	byField, fieldErr := fields.ParseSelector(query.Get("fieldSelector"))
	if labelErr != nil || fieldErr != nil || len(e.RequestURI) > 4*maxText {
		return nil
	}
	f.name, f.uid, f.blind, f.collection = "", "", true, &collection{byLabel, byField}
	return []*fact{f}
}
