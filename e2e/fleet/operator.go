package fleet

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admission/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Operator is the webhooks of an operator for the kind Widget, on loopback. The mutating one gives a Widget the
// spec.size 1 if it has none, and the validating one denies a negative size. Any number of clusters may use it.
type Operator struct {
	// Group is the API group of its Widgets, and the name of its webhook configurations.
	Group string
	// URL has the paths /mutate, /validate and /convert. CABundle is its CA in base64.
	URL, CABundle string

	server *httptest.Server
	mutex  sync.Mutex
	// failures is how many more requests get no answer.
	failures int
	admitted []string
}

// StartOperator serves the webhooks until Close. It writes its certificate to a folder.
func StartOperator(dir, group string) (*Operator, error) {
	ca, err := NewCA()
	if err != nil {
		return nil, err
	}
	o := &Operator{Group: group, CABundle: base64.StdEncoding.EncodeToString(ca.PEM)}
	o.server = httptest.NewUnstartedServer(http.HandlerFunc(o.serve))
	// An API server that does not trust the CA yet would fill the test's output.
	o.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if o.server.TLS, err = ca.Issue(dir, group); err != nil {
		o.server.Close()
		return nil, err
	}
	o.server.StartTLS()
	o.URL = o.server.URL
	return o, nil
}

// Close stops the webhooks.
func (o *Operator) Close() { o.server.Close() }

// CRD returns the YAML of the namespaced kind Widget, in the version v1.
func (o *Operator) CRD() string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`, o.Group)
}

// Webhooks returns the YAML of both configurations. They refuse a Widget while the operator does not answer.
func (o *Operator) Webhooks() string {
	const configuration = `apiVersion: admissionregistration.k8s.io/v1
kind: %[1]sWebhookConfiguration
metadata: {name: %[2]s}
webhooks:
- name: %[3]s.%[2]s
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig: {url: "%[4]s/%[3]s", caBundle: %[5]s}
  rules: [{apiGroups: [%[2]s], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [widgets]}]
`
	return fmt.Sprintf(configuration, "Mutating", o.Group, "mutate", o.URL, o.CABundle) + "---\n" +
		fmt.Sprintf(configuration, "Validating", o.Group, "validate", o.URL, o.CABundle)
}

// StartLate makes the next requests fail, as those to an operator that is still starting do. It forgets what was
// admitted. A count of zero lets it answer again.
func (o *Operator) StartLate(failures int) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.failures, o.admitted = failures, nil
}

// Admitted returns the names of the Widgets whose creation the validating webhook has allowed, apart from dry runs.
func (o *Operator) Admitted() []string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return slices.Clone(o.admitted)
}

func (o *Operator) serve(w http.ResponseWriter, r *http.Request) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.failures > 0 {
		o.failures--
		http.Error(w, "the operator is starting", http.StatusServiceUnavailable)
		return
	}
	answer := o.admit
	if r.URL.Path == "/convert" {
		answer = convertWidgets
	}
	review, err := answer(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review)
}

func (o *Operator) admit(r *http.Request) (runtime.Object, error) {
	var review admissionv1.AdmissionReview
	var widget unstructured.Unstructured
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		return nil, err
	}
	request := review.Request
	if err := widget.UnmarshalJSON(request.Object.Raw); err != nil {
		return nil, err
	}
	size, hasSize, _ := unstructured.NestedInt64(widget.Object, "spec", "size")
	response := &admissionv1.AdmissionResponse{UID: request.UID, Allowed: true}
	switch mutates := strings.HasSuffix(r.URL.Path, "/mutate"); {
	case mutates && !hasSize && widget.Object["spec"] != nil:
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.Patch = []byte(`[{"op": "add", "path": "/spec/size", "value": 1}]`)
	case mutates:
	case size < 0:
		response.Allowed, response.Result = false, &metav1.Status{Message: "the size is negative"}
	case request.Operation == admissionv1.Create && !*request.DryRun:
		o.admitted = append(o.admitted, request.Name)
	}
	return &admissionv1.AdmissionReview{TypeMeta: review.TypeMeta, Response: response}, nil
}

// convertWidgets changes only the version.
func convertWidgets(r *http.Request) (runtime.Object, error) {
	var review apiextensionsv1.ConversionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		return nil, err
	}
	response := &apiextensionsv1.ConversionResponse{
		UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess},
	}
	for _, raw := range review.Request.Objects {
		widget := &unstructured.Unstructured{}
		if err := widget.UnmarshalJSON(raw.Raw); err != nil {
			return nil, err
		}
		widget.SetAPIVersion(review.Request.DesiredAPIVersion)
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Object: widget})
	}
	return &apiextensionsv1.ConversionReview{TypeMeta: review.TypeMeta, Response: response}, nil
}
