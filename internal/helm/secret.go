package helm

import (
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

const (
	// SecretType is the type of Helm's Secrets.
	SecretType = "helm.sh/release.v1" //nolint:gosec // This is a name, and no credential.
	// FieldSelector selects Helm's Secrets in a list or a watch.
	FieldSelector = "type=" + SecretType
)

var (
	errNoRecord     = errors.New("its record is missing")
	errLabelsDiffer = errors.New("its name, labels and record do not agree on the release, the revision and the status")
)

// Secret is one of Helm's Secrets, with its record still encoded.
type Secret struct {
	Revision
	// Metadata has no content.
	Metadata *manifest.Object

	labels map[string]string
	// data is the value of the key "release" as the API gives it, and so in base64 twice.
	data string
}

// ReadSecret takes a live Secret or the document of one, which it does not change. It returns nil unless that has the
// type and the name of one of Helm's.
func ReadSecret(secret manifest.Map) *Secret {
	fields := unstructured.Unstructured{Object: secret}
	name, number, ok := ParseSecretName(fields.GetName())
	if !ok || secret["type"] != SecretType {
		return nil
	}
	s := &Secret{Metadata: manifest.NewMetadata(new(catalog.Secret()), secret), labels: fields.GetLabels()}
	s.Revision = Revision{s.Metadata.Namespace, name, number, Status(s.labels["status"])}
	s.data, _, _ = unstructured.NestedString(secret, "data", "release")
	return s
}

// IsSecret reports whether ReadSecret takes an object for one of Helm's Secrets.
func IsSecret(obj *manifest.Object) bool {
	_, _, ok := ParseSecretName(obj.Name)
	return ok && *obj.Type == catalog.Secret() && strings.Contains(obj.YAML(), "\ntype: "+SecretType+"\n")
}

func (s *Secret) withoutRecord() *Secret {
	if s == nil || s.data == "" {
		return s
	}
	return &Secret{Revision: s.Revision, Metadata: s.Metadata}
}

// Decode returns the Secret's record, with the labels that the user gave the release.
func (s *Secret) Decode() (*Record, error) {
	record, _, err := s.decode()
	return record, err
}

func (s *Secret) decode() (_ *Record, encoded string, _ error) {
	if s.data == "" {
		return nil, "", errNoRecord
	}
	data, err := base64.StdEncoding.DecodeString(s.data)
	if err != nil {
		return nil, "", errNotBase64
	}
	encoded = string(data)
	record, err := Decode(encoded)
	if err != nil {
		return nil, "", err
	}
	// Helm finds a revision by its labels, and then believes its record.
	for key, value := range systemLabels(record) {
		if s.labels[key] != value {
			return nil, "", errLabelsDiffer
		}
	}
	if record.Name != s.Name || record.Version != s.Number {
		return nil, "", errLabelsDiffer
	}
	record.Labels = userLabels(s.labels)
	return record, encoded, nil
}

// NewSecret returns the Secret in which Helm would store a record, in the record's namespace.
func NewSecret(record *Record) (manifest.Map, error) {
	encoded, err := Encode(record)
	if err != nil {
		return nil, err
	}
	labels := userLabels(record.Labels)
	maps.Copy(labels, systemLabels(record))
	secret := newObject(catalog.Secret(), record.Namespace, SecretName(record.Name, record.Version), labels)
	secret["type"] = SecretType
	secret["data"] = manifest.Map{"release": base64.StdEncoding.EncodeToString([]byte(encoded))}
	return secret, nil
}

// systemLabels returns the labels by which Helm finds a record.
func systemLabels(record *Record) map[string]string {
	return map[string]string{
		"owner":   "helm",
		"name":    record.Name,
		"status":  record.Info.Status.String(),
		"version": strconv.Itoa(record.Version),
	}
}

// userLabels returns a new map without the labels that Helm sets itself.
func userLabels(labels map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range labels {
		if !slices.Contains([]string{"owner", "name", "status", "version", "createdAt", "modifiedAt"}, key) {
			kept[key] = value
		}
	}
	return kept
}

func newObject(t catalog.Type, namespace, name string, labels map[string]string) manifest.Map {
	var obj unstructured.Unstructured
	obj.SetGroupVersionKind(t.GroupVersionKind())
	obj.SetNamespace(namespace)
	obj.SetName(name)
	if len(labels) > 0 {
		obj.SetLabels(labels)
	}
	return obj.Object
}
