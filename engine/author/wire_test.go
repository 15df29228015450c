package author

import (
	"encoding/json"
	"testing"
	"time"
	"unique"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
)

func TestAFactReachesAnotherReplicaWhole(t *testing.T) {
	g := NewWithT(t)
	byLabel, err := labels.Parse("app in (a,b),!old")
	g.Expect(err).NotTo(HaveOccurred())
	sent := &fact{subject: subject{"apps", "deployments", "shop", "api", "7"},
		author:  unique.Make(commit.Author{Person: remote.Person{Name: "Alice", Email: "a@example.com"}, Username: "alice", Impersonator: "bob"}),
		auditID: "id", uid: "uid", base: "6", manager: "kubectl", received: time.Unix(1, 2).UTC(), answered: time.Unix(3, 4).UTC(),
		certain: true, creates: true, blind: true, collection: &collection{byLabel, fields.ParseSelectorOrDie("metadata.name=api")}}
	data, err := json.Marshal(sent)
	g.Expect(err).NotTo(HaveOccurred())
	got := &fact{}
	g.Expect(json.Unmarshal(data, got)).To(Succeed())
	g.Expect(got).To(Equal(sent))
}
