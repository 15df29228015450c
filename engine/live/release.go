package live

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/helm"
)

var (
	errRecordDisagrees = errors.New("its document does not describe the record beside it; " +
		"a release is changed with Helm, and not by an edit in Git")
	errOnlyPending = errors.New("the folder has only a pending revision of it")
)

const editedValues = "its document has other values than its record, and only the record counts"

// Release is a Helm release of the folder or of the cluster. However many documents and Secrets it has, it gets one
// verdict, under the identity of its HelmRelease.
type Release struct {
	ID manifest.ID
	// Record is what a restore writes. It is nil if the folder has none, or no key opens it.
	Record *helm.Record
	// Notes say what Record lacks, or has otherwise than the user may expect.
	Notes []string
	// Installed is nil if the cluster has no revision.
	Installed *InstalledRelease

	// document is the HelmRelease. It is nil while the release is compared as the Secrets that the folder has of it.
	document *objects.Object
	// files are the folder's objects for the release: its two documents, and any of Helm's own Secrets.
	files []*objects.Object
	// secrets are those Secrets, if the folder has neither document.
	secrets []*helm.Secret
	// err says why the folder's side cannot be used.
	err error
	// adapted is true if the release moves, or its record is rewritten.
	adapted bool
}

// Release returns the release with the namespace and name of an identity, or nil if it was not compared.
func (c *Comparison) Release(id manifest.ID) *Release {
	return c.releases[helm.ReleaseID(id.Namespace, id.Name)]
}

// releases are by their helm.ReleaseID.
type releases map[manifest.ID]*Release

// readReleases returns the releases of a folder from objects.Load. The namespace is that of the documents which state
// none.
func readReleases(all []*objects.Object, namespace string) releases {
	found := releases{}
	for _, o := range all {
		id, isFile := releaseOfFile(o)
		id.Namespace = cmp.Or(id.Namespace, namespace)
		if !isFile || id.Namespace == "" {
			continue
		}
		if found[id] == nil {
			found[id] = &Release{ID: id}
		}
		found[id].files = append(found[id].files, o)
	}
	for _, r := range found {
		r.read()
	}
	return found
}

// releaseOfFile returns the release that an object is a document of, or is one of Helm's Secrets for.
func releaseOfFile(o *objects.Object) (_ manifest.ID, found bool) {
	if helm.IsRelease(o.ID) || helm.IsRecord(o.ID) {
		return helm.ReleaseID(o.ID.Namespace, o.ID.Name), true
	}
	name, _, hasName := helm.ParseSecretName(o.ID.Name)
	isSecret := hasName && o.ID.Group == "" && o.ID.Kind == "Secret" && valueOf(o)["type"] == helm.SecretType
	return helm.ReleaseID(o.ID.Namespace, name), isSecret
}

// read sets the folder's side. The documents win over Secrets, which are left from before releases were mirrored.
func (r *Release) read() {
	var record *objects.Object
	var documents []*objects.Object
	for _, o := range r.files {
		switch {
		case helm.IsRelease(o.ID):
			r.document, documents = o, append(documents, o)
		case helm.IsRecord(o.ID):
			record, documents = o, append(documents, o)
		}
	}
	if len(documents) == 0 {
		r.err = r.readSecrets()
		return
	}
	r.err = objects.CheckUnique(documents)
	for _, o := range documents {
		if err := decryptErrOf(o); err != nil && (r.document == nil || !errors.Is(err, seal.ErrNoKey)) {
			r.err = fmt.Errorf("%s: %w", o.Position, err)
		}
	}
	if r.err == nil && record != nil {
		r.err = r.readRecord(record)
	}
}

func (r *Release) readRecord(file *objects.Object) error {
	if r.document != nil && decryptErrOf(r.document) != nil {
		return nil
	}
	record, err := helm.ReadRecord(valueOf(file))
	if err := cmp.Or(decryptErrOf(file), err); err != nil {
		return fmt.Errorf("%s: %w", file.Position, err)
	}
	if r.document == nil {
		r.document = objects.FromContent(helm.DocumentWithoutValues(record))
		r.document.SetNamespace(r.ID.Namespace)
	}
	if record.Name != r.ID.Name || helm.ReadSpec(valueOf(r.document)) != helm.SpecOf(record) {
		return fmt.Errorf("%s: %w", cmp.Or(r.document.Position, file.Position), errRecordDisagrees)
	}
	r.Record = record
	if stated := valueOf(r.document)[helm.ValuesField]; stated != nil && !hasValues(record, stated) {
		r.Notes = append(r.Notes, editedValues)
	}
	return nil
}

func hasValues(record *helm.Record, values any) bool {
	doc, err := helm.Document(record)
	return err == nil && reflect.DeepEqual(doc[helm.ValuesField], values)
}

func (r *Release) readSecrets() error {
	var history helm.History
	var decisive *objects.Object
	for _, o := range r.files {
		secret := helm.ReadSecret(valueOf(o))
		r.secrets = append(r.secrets, secret)
		if history.Add(secret); history.Decisive == secret {
			decisive = o
		}
	}
	if decisive == nil {
		return fmt.Errorf("%s: %w", r.files[0].Position, errOnlyPending)
	}
	if decryptErrOf(decisive) != nil {
		return nil
	}
	record, err := history.Decisive.Decode()
	if err != nil {
		return fmt.Errorf("%s: %w", decisive.Position, err)
	}
	// The commit was made in the middle of an operation, which a restore cannot go on with.
	if record.Info.Status == helm.Superseded || record.Info.Status == helm.Uninstalling {
		record.Info.Status = helm.Deployed
	}
	r.Record = record
	return nil
}

// hasDocuments reports whether a mirror of releases wrote the release.
func (r *Release) hasDocuments() bool { return len(r.files) > 0 && r.secrets == nil }

// valueOf returns the content of a loaded object.
func valueOf(o *objects.Object) manifest.Map {
	content, _ := o.Content()
	return content.Value
}

func decryptErrOf(o *objects.Object) error {
	content, _ := o.Content()
	return content.DecryptErr
}
