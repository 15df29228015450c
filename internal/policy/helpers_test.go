package policy

import (
	"cmp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// objectOf decodes one document.
func objectOf(t testing.TB, text string) *Object {
	t.Helper()
	doc, err := manifest.Decode(text)
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), text)
	id, _ := manifest.Identify(doc)
	return NewObject(id, doc, false)
}

// testFolder is a Folder of some objects.
type testFolder struct {
	objects []*Object
	// missing is the presence of any other object.
	missing Presence
}

// folderOf returns a folder that mirrors every type, and has no source to ask.
func folderOf(t testing.TB, texts ...string) testFolder {
	t.Helper()
	f := testFolder{missing: NotInFolder}
	for _, text := range texts {
		f.objects = append(f.objects, objectOf(t, text))
	}
	return f
}

func (f testFolder) Get(id manifest.ID) (*Object, Presence) {
	for _, o := range f.objects {
		if objects.Key(o.ID) == objects.Key(id) {
			return o, Found
		}
	}
	return nil, f.missing
}

func (f testFolder) List(kind schema.GroupKind, namespace string) (found []*Object, _ Presence) {
	for _, o := range f.objects {
		if objects.KindOf(o.ID) == kind && o.ID.Namespace == namespace {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b *Object) int { return cmp.Compare(a.ID.Name, b.ID.Name) })
	if f.missing == NotMirrored || f.missing == Undecided {
		return found, f.missing
	}
	return found, Found
}

func (f testFolder) CRD(kind schema.GroupKind) *Object {
	for _, o := range f.objects {
		if o.Defines() == kind {
			return o
		}
	}
	return nil
}

func checksOf(t testing.TB, options Options) Checks {
	t.Helper()
	checks, err := New(options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return checks
}

// summarize returns a line such as "Fail privileged spec.hostPID" for each finding.
func summarize(findings []Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, string(f.Result)+" "+f.Rule+" "+f.Field)
	}
	return lines
}

// podWith returns a Pod in the namespace shop. The fields of its spec are in YAML's flow style.
func podWith(spec string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: api, namespace: shop}, spec: {` + spec + `}}`
}
