package reports

import (
	"crypto/sha256"
	"encoding/json"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/backflow-hub/backflow/internal/policy/openreport"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// The Store's indexes.
const (
	byTarget = "target"
	byCheck  = "check"
)

// stored is what the Store keeps of a Report. It takes less memory than the Report, with its map for each result.
type stored struct {
	metav1.ObjectMeta
	found report.Report
	// firstSeen has the timestamp of each result, by its ID.
	firstSeen map[string]int64
	content   [sha256.Size]byte
}

func newStored(encoded *openreports.Report) *stored {
	r := &stored{
		ObjectMeta: encoded.ObjectMeta, found: openreport.Decode(encoded), content: contentHash(encoded),
		firstSeen: openreport.Timestamps(encoded),
	}
	r.ManagedFields = nil
	return r
}

// compact is the informer's transform.
func compact(object any) (any, error) {
	if encoded, isReport := object.(*openreports.Report); isReport {
		return newStored(encoded), nil
	}
	return object, nil
}

// contentHash covers all of a Report but its type and metadata.
func contentHash(encoded *openreports.Report) [sha256.Size]byte {
	content := *encoded
	content.TypeMeta, content.ObjectMeta = metav1.TypeMeta{}, metav1.ObjectMeta{}
	text, _ := json.Marshal(content)
	return sha256.Sum256(text)
}

func (r *stored) targetKey() types.NamespacedName { return openreport.TargetOf(r) }

func (r *stored) checkKey() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.found.PolicyCheck}
}

func indexBy(key func(*stored) types.NamespacedName) toolscache.IndexFunc {
	return func(object any) ([]string, error) { return []string{key(object.(*stored)).String()}, nil }
}
