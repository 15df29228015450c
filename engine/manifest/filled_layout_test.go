package manifest

import (
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/kubernetes/scheme"
)

// e2e/defaults compares whole objects with those of a real server.
func TestAnEmptyObjectIsWrittenAsItsGoTypeWritesIt(t *testing.T) {
	g := NewWithT(t)
	for _, goType := range scheme.Scheme.AllKnownTypes() {
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			continue
		}
		var want Map
		g.Expect(convertJSON(reflect.New(goType).Interface(), &want)).To(BeTrue())
		g.Expect(layouts()[goType].copyStruct(Map{})).To(Equal(want), goType.String())
	}
}
