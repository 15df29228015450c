package hotfix

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestAFixThatIsFoundLacksTheNoteOfTheVersionLastWritten(t *testing.T) {
	obj := manifest.New(&catalog.Type{Group: "batch", Version: "v1", Kind: "CronJob"}, decode(t, `
metadata:
  name: a
  managedFields:
  - {manager: kubectl-create, operation: Update, apiVersion: batch/v1beta1, fieldsV1: {"f:spec": {"f:schedule": {}}}}
spec: {schedule: "@daily"}
`), []string{manifest.AllManagers})
	g := NewWithT(t)
	g.Expect(obj.YAML()).To(ContainSubstring(manifest.WrittenAsNote))
	for _, applier := range []Applier{NoApplier, Flux} {
		fix := Policy{Applier: applier}.Find(obj, folder.Config{})
		g.Expect(fix.Object.YAML()).NotTo(ContainSubstring(manifest.WrittenAsNote))
	}
}
