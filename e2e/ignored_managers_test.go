package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// A release is pushed and applied by a GitOps tool, whose fields are ignored. A
// person's hotfix after that must reach Git, also where it takes a field from the tool.
func TestAHotfixAfterARelease(t *testing.T) {
	for name, c := range map[string]struct {
		overlay   bool
		resources string
	}{
		"overlay with limits":    {true, ", resources: {limits: {cpu: 100m}}"},
		"overlay with empty":     {true, ", resources: {}"},
		"overlay with none":      {true, ""},
		"plain file with limits": {false, ", resources: {limits: {cpu: 100m}}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			release := func(tag string) {
				web := strings.Replace(deployment, `web:1"`, `web:1"`+c.resources, 1)
				files, flag := map[string]string{"live/web.yaml": strings.Replace(web, "web:1", "web:"+tag, 1)}, "-f"
				if c.overlay {
					files, flag = map[string]string{
						"base/kustomization.yaml": "resources: [web.yaml]\n",
						"base/web.yaml":           web,
						"live/kustomization.yaml": "resources: [../base]\n" +
							"images: [{name: example.com/web, newTag: '" + tag + "'}]\n",
					}, "-k"
				}
				s.push(files)
				s.kubectl(s.source, fleet.Admin, "apply", "--server-side", "--field-manager=kustomize-controller",
					flag, filepath.Join(s.checkout(s.files()), "live"))
			}
			release("2")
			s.mirror("ignoreFields: [{managers: [kustomize-controller]}]", "{resources: [deployments]}")

			release("3")
			s.kubectl(s.source, fleet.Admin, "set", "resources", "deployment/web", "--limits=cpu=250m")
			s.Eventually(s.files).Should(ContainElement(ContainSubstring("250m")))
			s.Expect(s.files()).To(ContainElement(Or(ContainSubstring("newTag: '3'"), ContainSubstring("web:3"))))
			s.Expect(s.commits()).To(Equal(3))
		})
	}
}
