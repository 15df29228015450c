package defaults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

// examples are the lists in testdata/examples. A list's key has the kinds that it fits, with spaces between them. Each
// is a kind alone, for all its versions, or is followed by a slash and an apiVersion. An example needs no apiVersion,
// kind, name or namespace.
//
// The list PodSpec is special. Each of its items is put into the first example of every kind that has a Pod's spec.
type examples map[string][]manifest.Map

func readExamples(t *testing.T, moreFiles ...string) examples {
	g := NewWithT(t)
	files, err := filepath.Glob("testdata/examples/*.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	files = append(files, moreFiles...)
	all := examples{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		data, err := yaml.YAMLToJSON(text)
		g.Expect(err).NotTo(HaveOccurred(), file)
		var lists examples
		g.Expect(json.Unmarshal(data, &lists)).To(Succeed(), file)
		for key, list := range lists {
			for kind := range strings.FieldsSeq(key) {
				all[kind] = append(all[kind], list...)
			}
		}
	}
	return all
}

// of returns the complete documents of a type.
func (e examples) of(typ *catalog.Type) (docs []manifest.Map) {
	for _, example := range slices.Concat(e[typ.Kind], e[typ.Kind+"/"+typ.APIVersion()]) {
		doc := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(example)}
		doc.SetGroupVersionKind(typ.GroupVersionKind())
		if doc.GetName() == "" {
			doc.SetName("example")
		}
		if typ.Namespaced && doc.GetNamespace() == "" {
			doc.SetNamespace("plain")
		}
		docs = append(docs, doc.Object)
	}
	if len(docs) == 0 {
		return nil
	}
	for _, fields := range e["PodSpec"] {
		doc := runtime.DeepCopyJSON(docs[0])
		if pod := findPodSpec(doc); pod != nil {
			for key, value := range fields {
				pod[key] = runtime.DeepCopyJSONValue(value)
			}
			docs = append(docs, doc)
		}
	}
	return docs
}

func findPodSpec(m manifest.Map) manifest.Map {
	if m["containers"] != nil {
		return m
	}
	for _, value := range m {
		child, _ := value.(manifest.Map)
		if pod := findPodSpec(child); pod != nil {
			return pod
		}
	}
	return nil
}

// checkExamples compares each example with its own object, and with that of the example before it.
func (s *server) checkExamples(t *testing.T, examples []object) {
	for i, example := range examples {
		expectFilled(t, example)
		forms := []object{example}
		// The server does not take back all that it writes, such as the selector of a Job.
		if exported, err := s.create(t, example, example.exported()); err == nil {
			forms = append(forms, exported)
		}
		for _, o := range forms {
			s.expectSame(t, o)
			if i > 0 {
				s.expectChange(t, o, examples[i-1])
			}
			if i+1 < len(examples) {
				s.expectChange(t, o, examples[i+1])
			}
		}
	}
}
