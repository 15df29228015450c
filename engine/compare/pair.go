package compare

import (
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/internal/fields"
	"github.com/backflow-hub/backflow/engine/internal/fluxvar"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/helm"
)

// comparePair decides on an object that each side has once.
func (o Options) comparePair(d *Difference) {
	// Nearly every file that a mirror wrote ends here, without being decoded.
	if !d.Ours.IsLoaded() && d.Ours.Text == d.Theirs.Text {
		d.State = Unchanged
		return
	}
	live := d.Theirs.Live
	ours, ourErr := d.Ours.Content()
	d.Sensitive = d.Sensitive || ours.Sealed
	if ours.Sealed && live != nil && o.CompareSealed != nil {
		d.State = o.CompareSealed(live)
		if d.State == Unverified {
			d.Cause = "it is encrypted, and has no fingerprint that could be checked"
		}
		return
	}
	theirs, theirErr := d.Theirs.Content()
	d.Sensitive = d.Sensitive || theirs.Sealed
	switch {
	case ourErr != nil || theirErr != nil:
		d.State, d.Cause = Unverified, "it cannot be read"
	case live == nil:
		d.HasCiphertext = ours.DecryptErr != nil || theirs.DecryptErr != nil
		theirValue := assumeEqual(theirs, ours.Value)
		if helm.IsRelease(d.ID) {
			theirValue = withRevisionOf(ours.Value, theirValue)
		}
		d.setContents(assumeEqual(ours, theirValue), theirValue, nil)
	case d.Ours.ID.Version != d.Theirs.ID.Version:
		// Only the API server can convert between versions.
		d.State, d.Cause = Unverified, "its document is in another API version"
	default:
		o.compareWithLive(d, ours, theirs.Value)
	}
}

func (o Options) compareWithLive(d *Difference, ours objects.Content, clean manifest.Map) {
	live := d.Theirs.Live
	if d.Theirs.IsLoaded() {
		clean = runtime.DeepCopyJSON(clean)
	}
	live.DropUncompared(clean, ours.Value)
	if d.Ours.Sensitive || ours.Sealed {
		seal.DropWithheld(clean, ours.Value, ours.WithheldAnnotations)
	}
	live.KeepAssigned(clean, ours.Value)
	if d.Theirs.Raw != nil {
		keepStated(clean, d.Theirs.Raw.Object, ours.Value)
	}
	d.HasCiphertext = ours.DecryptErr != nil
	document := assumeEqual(ours, clean)

	uncompared := live.Uncompared(o.Ignore)
	var controlled []manifest.ControllerFields
	d.liveFields = uncompared
	if !o.ControllerFields {
		controlled = live.ControllerFields()
		d.liveFields = uncompared.Union(live.Controlled())
	}
	if o.KeepVariables {
		document = d.resolveVariables(ours.Template, document, clean)
	}
	d.document = document

	uncompared.RestoreObject(clean, document)
	manifest.UndoServerChoices(clean, document)
	for _, owned := range controlled {
		d.leaveToController(owned, document, clean)
	}
	d.setContents(document, clean, live.Schema)
	if len(d.Variables) > 0 && d.State == Unchanged {
		d.State = Unverified
	}
}

// resolveVariables returns the document with the live values in place of its variables.
func (d *Difference) resolveVariables(template fluxvar.Template, document, clean manifest.Map) manifest.Map {
	if template.IsPlain() {
		return document
	}
	resolution := template.Resolve(document, clean)
	// The caller goes on to change the live object, with which the result shares values.
	resolved := runtime.DeepCopyJSON(resolution.Doc)
	if len(d.liveFields) > 0 {
		// A variable in a field that keeps its live value anyway is not reported, and does not stand in the way.
		compared := runtime.DeepCopyJSON(document)
		d.liveFields.Restore(compared, runtime.DeepCopyJSON(clean))
		resolution = template.Resolve(compared, clean)
	}
	d.Variables, d.unresolved = variablesOf(resolution.Kept), variablesOf(resolution.Unresolved)
	return resolved
}

// leaveToController gives a controller's fields in the clean live object the document's values, and notes those that
// differed.
func (d *Difference) leaveToController(owned manifest.ControllerFields, document, clean manifest.Map) {
	before := runtime.DeepCopyJSON(clean)
	owned.Fields.RestoreObject(clean, document)
	if reflect.DeepEqual(before, clean) {
		return
	}
	respelled := manifest.Update(before, clean, d.Theirs.Live.Schema)
	for _, field := range fields.Differing(before, respelled) {
		d.Left = append(d.Left, LeftField{Field: field, Manager: owned.Manager})
	}
}

// setContents sets the state by whether two contents would give the same object. The defaults may be nil.
func (d *Difference) setContents(ours, theirs manifest.Map, defaults *manifest.Schema) {
	if !reflect.DeepEqual(ours, theirs) {
		respelled := manifest.Update(ours, theirs, defaults)
		if !reflect.DeepEqual(ours, respelled) {
			d.State = Changed
			d.Contents = Contents{Ours: ours, Theirs: theirs, Respelled: respelled}
			return
		}
	}
	d.State = Unchanged
	if d.HasCiphertext {
		d.State = Unverified
	}
}

// assumeEqual takes each value that could not be decrypted for the one that the other side, which may be nil, has.
func assumeEqual(content objects.Content, other manifest.Map) manifest.Map {
	if content.DecryptErr == nil {
		return content.Value
	}
	return seal.AssumeUnchanged(content.Value, other)
}

// keepStated puts back into a clean object what cleaning took for allocated, such as a cluster IP, where the
// document states that very value.
func keepStated(clean, raw, document any) {
	switch document := document.(type) {
	case manifest.Map:
		cleanMap, _ := clean.(manifest.Map)
		rawMap, _ := raw.(manifest.Map)
		if cleanMap == nil {
			return
		}
		for name, value := range document {
			if name == "parallelism" {
				// Cleaning removes this default together with completions. Alone, it would make a Job a work queue.
				continue
			}
			if cleanMap[name] != nil {
				keepStated(cleanMap[name], rawMap[name], value)
			} else if value != nil && reflect.DeepEqual(rawMap[name], value) {
				cleanMap[name] = runtime.DeepCopyJSONValue(value)
			}
		}
	case []any:
		cleanList, _ := clean.([]any)
		rawList, _ := raw.([]any)
		if len(cleanList) != len(document) || len(rawList) != len(document) {
			return
		}
		for i := range document {
			keepStated(cleanList[i], rawList[i], document[i])
		}
	}
}
