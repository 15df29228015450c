package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/internal/view"
)

func TestTheDocumentHasExactlyTheServersRoutesAndParameters(t *testing.T) {
	g := NewWithT(t)
	document := newClient(t, Options{}).document
	g.Expect(document.Validate(t.Context())).To(Succeed())

	served, documented := map[string][]string{}, map[string][]string{}
	for path, route := range routes(nil) {
		served[path] = slices.Sorted(slices.Values(route.parameters))
	}
	for path, item := range document.Paths.Map() {
		g.Expect(item.Operations()).To(HaveLen(1), path)
		var names []string
		for _, parameter := range item.Get.Parameters {
			names = append(names, parameter.Value.Name)
		}
		documented[document.Servers[0].URL+path] = slices.Sorted(slices.Values(names))
	}
	g.Expect(documented).To(Equal(served))
}

func TestEachParameterIsReadAsTheDocumentSays(t *testing.T) {
	c := newClient(t, Options{Identify: as(view.Access{})})
	valid := map[string]string{
		"/change":      "kind=Deployment&name=api&commit=abcd",
		"/object":      "kind=Deployment&name=api",
		"/compare":     "cluster=east&against=west",
		"/suggestions": "field=kind",
	}
	for path, item := range c.document.Paths.Map() {
		for _, reference := range item.Get.Parameters {
			parameter, schema := reference.Value, reference.Value.Schema.Value
			t.Run(path[1:]+" "+parameter.Name, func(t *testing.T) {
				g := NewWithT(t)
				// complaint returns the error if it is about this parameter. The reader sees nothing, so there
				// may be others.
				complaint := func(values ...string) string {
					query, _ := url.ParseQuery(valid[path])
					query[parameter.Name] = values
					answer := c.get(t, path+"?"+query.Encode())
					text := errorOf(t, answer)
					if answer.Code != http.StatusBadRequest || !strings.HasPrefix(text, parameter.Name+": ") {
						return ""
					}
					return text
				}
				g.Expect(complaint("\xff")).To(ContainSubstring("not UTF-8"), "the view does not read it")
				g.Expect(strings.HasSuffix(complaint(), "it is required")).To(Equal(parameter.Required))
				if schema.Type.Is("array") {
					g.Expect(complaint("a", "b")).NotTo(ContainSubstring("one value"))
				}
				if schema.Type.Is("boolean") {
					g.Expect(complaint("true")).To(BeEmpty())
					g.Expect(complaint("perhaps")).NotTo(BeEmpty())
				}
				if schema.Type.Is("integer") {
					g.Expect(complaint(fmt.Sprint(*schema.Min)) + complaint(fmt.Sprint(*schema.Max))).To(BeEmpty())
					g.Expect(complaint(fmt.Sprint(*schema.Min - 1))).NotTo(BeEmpty())
					g.Expect(complaint(fmt.Sprint(*schema.Max + 1))).NotTo(BeEmpty())
				}
				for _, value := range schema.Enum {
					g.Expect(complaint(fmt.Sprint(value))).To(BeEmpty())
					g.Expect(complaint("other")).NotTo(BeEmpty())
				}
			})
		}
	}
}

// Real answers cannot show that the document has a field that is rarely set, or lacks none.
func TestTheDocumentHasExactlyTheViewsFields(t *testing.T) {
	document := newClient(t, Options{}).document
	views := map[string]reflect.Type{
		"/changes":       reflect.TypeFor[view.Timeline](),
		"/arrivals":      reflect.TypeFor[view.Arrivals](),
		"/histogram":     reflect.TypeFor[view.Histogram](),
		"/suggestions":   reflect.TypeFor[view.Suggestions](),
		"/change":        reflect.TypeFor[view.ChangeDetail](),
		"/object":        reflect.TypeFor[view.ObjectHistory](),
		"/compare":       reflect.TypeFor[view.Comparison](),
		"/compare/group": reflect.TypeFor[view.Outliers](),
		"/images":        reflect.TypeFor[view.Images](),
		"/findings":      reflect.TypeFor[view.Findings](),
		"/fleet":         reflect.TypeFor[view.Fleet](),
	}
	for path, item := range document.Paths.Map() {
		if Root+path != DocumentPath {
			NewWithT(t).Expect(views).To(HaveKey(path))
			schema := item.Get.Responses.Status(http.StatusOK).Value.Content.Get("application/json").Schema.Value
			compareWithSchema(t, path, views[path], schema)
		}
	}
}

func compareWithSchema(t *testing.T, where string, goType reflect.Type, schema *openapi3.Schema) {
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	jsonType := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Slice: "array",
		reflect.Int: "integer", reflect.Int32: "integer", reflect.Int64: "integer",
		reflect.Struct: "object", reflect.Map: "object",
	}[goType.Kind()]
	// Only times encode themselves.
	if goType.Implements(reflect.TypeFor[json.Marshaler]()) {
		jsonType = "string"
	}
	switch {
	case !schema.Type.Is(jsonType):
		t.Errorf("%s is a %s, and the document says %s", where, goType, schema.Type.Slice())
	case jsonType == "array":
		compareWithSchema(t, where+"[]", goType.Elem(), schema.Items.Value)
	case jsonType == "object" && goType.Kind() == reflect.Struct:
		compareFields(t, where, goType, schema)
	}
}

func compareFields(t *testing.T, where string, goType reflect.Type, schema *openapi3.Schema) {
	undone := maps.Clone(schema.Properties)
	for _, field := range reflect.VisibleFields(goType) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		property, isDocumented := undone[name]
		if !isDocumented {
			t.Errorf("%s.%s is not in the document", where, name)
			continue
		}
		delete(undone, name)
		if isAlways := !strings.Contains(options, "omit"); isAlways != slices.Contains(schema.Required, name) {
			t.Errorf("%s.%s: required should be %t", where, name, isAlways)
		}
		compareWithSchema(t, where+"."+name, field.Type, property.Value)
	}
	for name := range undone {
		t.Errorf("%s.%s is only in the document", where, name)
	}
}
