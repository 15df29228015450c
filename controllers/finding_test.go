package controllers

import (
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine"
	"github.com/backflow-hub/backflow/engine/manifest"
)

func TestStatusShowsNoControlCharacters(t *testing.T) {
	g := NewWithT(t)
	const name, escaped = "a\x1b\n\u202eb", `a\x1b\n\u202eb`
	id := manifest.ID{Kind: "Role", Name: name}
	err := errors.Join(errors.New("refused"), errors.New("by\u202e a hook"))
	g.Expect(refused("Reason", "%s: %v", id, err).message).To(Equal("Role " + escaped + `: refused by\u202e a hook`))
	g.Expect(len(refused("Reason", "%s", strings.Repeat(name, 200)).message)).To(BeNumerically("<=", 1024))
	g.Expect(sample([]string{name})).To(Equal([]string{escaped}))

	drift := engine.Drift{Differences: []engine.Difference{{ID: id, State: engine.Changed, Fields: []string{name}}}}
	g.Expect(outcomeOf(drift, nil).result.Sample).To(HaveExactElements(
		And(HaveField("Name", escaped), HaveField("Fields", []string{escaped}))))
}
