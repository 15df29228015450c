package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

func TestTheManualsExamplesApply(t *testing.T) {
	s := newScenario(t)
	top, _ := filepath.Glob("../docs/*.md")
	kinds, _ := filepath.Glob("../docs/kinds/*.md")
	applied := 0
	for _, page := range append(append(top, kinds...), "../README.md") {
		text, err := os.ReadFile(page)
		s.Expect(err).NotTo(HaveOccurred())
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
			if !strings.Contains(block[1], "apiVersion: configbutler.ai/") && !strings.Contains(block[1], "apiVersion: backflow.dev/") {
				continue
			}
			objects, err := fleet.Objects(block[1])
			s.Expect(err).NotTo(HaveOccurred(), page)
			for _, obj := range objects {
				// Under another name, so that no scenario's object is in the way.
				obj.SetName("example")
				s.Expect(s.hub.Create(s.ctx, obj, client.DryRunAll, client.FieldValidation("Strict"))).To(Succeed(), page)
				applied++
			}
		}
	}
	s.Expect(applied).To(BeNumerically(">=", len(kinds)))
}
