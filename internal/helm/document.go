package helm

import (
	"errors"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// The sensitive fields of the two documents.
const (
	ValuesField = "values"
	RecordField = "record"
)

var errSealed = errors.New("its record is encrypted")

// Spec is the readable part of a HelmRelease.
type Spec struct {
	// Chart is the chart's name, and Version its version.
	Chart, Version, AppVersion string
	Revision                   int
	// Status is Deployed or Failed.
	Status Status
	// RollbackTo is the revision that this one was rolled back to, or 0.
	RollbackTo int
}

// IsRelease reports whether an identity is that of a HelmRelease document.
func IsRelease(id manifest.ID) bool { return hasType(id, catalog.HelmRelease()) }

// IsRecord reports whether an identity is that of a HelmReleaseRecord document.
func IsRecord(id manifest.ID) bool { return hasType(id, catalog.HelmReleaseRecord()) }

func hasType(id manifest.ID, t catalog.Type) bool { return id.Group == t.Group && id.Kind == t.Kind }

// SpecOf sums up a record.
func SpecOf(record *Record) Spec {
	chart := record.Chart.Metadata
	spec := Spec{
		Chart: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion,
		Revision: record.Version, Status: record.Info.Status, RollbackTo: record.Info.RollbackRevision,
	}
	// Helm 3 notes a rollback only in the description.
	if text, found := strings.CutPrefix(record.Info.Description, "Rollback to "); found && spec.RollbackTo == 0 {
		spec.RollbackTo, _ = strconv.Atoi(text)
	}
	return spec
}

// ReadSpec returns the spec of a HelmRelease document, sealed or not. What the document lacks is zero.
func ReadSpec(doc manifest.Map) Spec {
	fields, _ := doc["spec"].(manifest.Map)
	text := func(key string) string {
		value, _ := fields[key].(string)
		return value
	}
	number := func(key string) int {
		value, _ := fields[key].(int64)
		return int(value)
	}
	return Spec{
		Chart: text("chart"), Version: text("version"), AppVersion: text("appVersion"),
		Revision: number("revision"), Status: Status(text("status")), RollbackTo: number("rollbackTo"),
	}
}

func (s Spec) fields() manifest.Map {
	fields := manifest.Map{
		"chart": s.Chart, "version": s.Version, "revision": int64(s.Revision), "status": s.Status.String(),
	}
	if s.AppVersion != "" {
		fields["appVersion"] = s.AppVersion
	}
	if s.RollbackTo > 0 {
		fields["rollbackTo"] = int64(s.RollbackTo)
	}
	return fields
}

// Document returns the HelmRelease document of a record, in the record's namespace. Its values are those that helm get
// values shows, and an empty map if there are none.
func Document(record *Record) (manifest.Map, error) {
	values := manifest.Map{}
	if len(record.Config) > 0 {
		// Helm has whole numbers as floats, and a document has them as integers.
		data, err := json.Marshal(record.Config)
		if err != nil || json.Unmarshal(data, &values) != nil {
			return nil, errNotRelease
		}
	}
	doc := DocumentWithoutValues(record)
	doc[ValuesField] = values
	return doc, nil
}

// DocumentWithoutValues is Document for a target that cannot encrypt.
func DocumentWithoutValues(record *Record) manifest.Map {
	doc := newObject(catalog.HelmRelease(), record.Namespace, record.Name, userLabels(record.Labels))
	doc["spec"] = SpecOf(record).fields()
	return doc
}

// RecordDocument returns the HelmReleaseRecord document of a record, in the record's namespace.
func RecordDocument(record *Record) (manifest.Map, error) {
	encoded, err := Encode(record)
	if err != nil {
		return nil, err
	}
	return recordDocument(record, encoded), nil
}

func recordDocument(record *Record, encoded string) manifest.Map {
	doc := newObject(catalog.HelmReleaseRecord(), record.Namespace, record.Name, userLabels(record.Labels))
	doc[RecordField] = encoded
	return doc
}

// ReadRecord returns the record in a decrypted HelmReleaseRecord document, with the document's labels. Its name and
// namespace are those that Helm stored, even if the document has been given others.
func ReadRecord(doc manifest.Map) (*Record, error) {
	encoded, _ := doc[RecordField].(string)
	switch {
	case encoded == "":
		return nil, errNoRecord
	case strings.HasPrefix(encoded, "ENC["):
		return nil, errSealed
	}
	record, err := Decode(encoded)
	if err != nil {
		return nil, err
	}
	record.Labels = userLabels((&unstructured.Unstructured{Object: doc}).GetLabels())
	return record, nil
}
