package restore

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestTheNoteOfTheVersionLastWrittenNeedsNoOwner(t *testing.T) {
	// The operator gets its field back in a new entry, which is in the stable version and takes the note away.
	entries := entriesOf("helm/Update a", manifest.RestoreManager+"/Update b")
	entries[0].APIVersion, entries[1].APIVersion = "batch/v1beta1", "batch/v1"
	written := &unstructured.Unstructured{}
	written.SetName("a")
	written.SetManagedFields(entries)
	operator := owner{manager: serverSide("backup-operator"), fields: fieldsOf(entries[1])}
	cronJob := &task{Step: &Step{typ: &catalog.Type{Group: "batch", Version: "v1", Kind: "CronJob"}}}

	NewWithT(t).Expect(needsOwner(cronJob, written, handover{returned: []owner{operator}})).To(BeFalse())
}
