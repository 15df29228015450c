package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/e2e/fleet"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/rewrite"
)

// readFiles reads the files below a folder of the checkout whose names end in suffix.
func readFiles(g Gomega, dir, suffix string) map[string]string {
	files := map[string]string{}
	g.Expect(filepath.WalkDir(filepath.Join("..", dir), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, suffix) {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	})).To(Succeed())
	g.Expect(files).NotTo(BeEmpty(), dir)
	return files
}

func readManual(g Gomega) map[string]string {
	pages := readFiles(g, "docs", ".md")
	for _, name := range []string{"../README.md", "../CONTRIBUTING.md"} {
		pages[name] = readFiles(g, filepath.Base(name), ".md")[name]
	}
	return pages
}

// captures gives the first group of each match.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// splitPage separates a page's prose from its YAML examples, and drops other code blocks.
func splitPage(page string) (prose string, examples []string) {
	fence := regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		indent, language, code := block[1], block[2], block[3]
		if language == "yaml" || language == "yml" {
			examples = append(examples, strings.ReplaceAll("\n"+code, "\n"+indent, "\n"))
		}
	}
	return fence.ReplaceAllString(page, ""), examples
}

func TestTheManualsExamplesApply(t *testing.T) {
	s := newScenario(t)
	kinds := map[string]bool{}
	for name, page := range readManual(s) {
		_, examples := splitPage(page)
		for _, example := range examples {
			if !strings.Contains(example, "apiVersion:") {
				if err := checkFragment(example); err != nil {
					t.Errorf("%s: %v, in:%s", name, err, example)
				}
				continue
			}
			// Decoding into an object would hide a key that is there twice.
			for document := range strings.SplitSeq(example, "\n---\n") {
				s.Expect(yaml.UnmarshalStrict([]byte(document), new(any))).To(Succeed(), name)
			}
			objects, err := fleet.Objects(example)
			s.Expect(err).NotTo(HaveOccurred(), name)
			for _, obj := range objects {
				kinds[obj.GetKind()] = true
				if err := s.checkExample(obj); err != nil {
					t.Errorf("%s: %s %s: %v", name, obj.GetKind(), obj.GetName(), err)
				}
			}
		}
	}
	for _, crd := range readFiles(s, "charts/backflow/crds", ".yaml") {
		s.Expect(kinds).To(HaveKey(captures(`(?m)^    kind: (\w+)$`, crd)[0]), "a kind has no example")
	}
}

func (s *scenario) checkExample(obj *unstructured.Unstructured) error {
	// This is a file of the API server, and no API serves it.
	if obj.GetKind() == "AuthenticationConfiguration" {
		return nil
	}
	// This is a file for restore --patch.
	if obj.GroupVersionKind().Group == "kustomize.config.k8s.io" {
		_, err := rewrite.ParsePatches("example", manifest.Encode(obj.Object))
		return err
	}
	namespaced, _ := s.hub.IsObjectNamespaced(obj)
	if namespaced {
		obj.SetNamespace(s.ns)
	}
	// Another scenario's object may have the name, which the server finds only after it has validated.
	return client.IgnoreAlreadyExists(s.hub.Create(s.ctx, obj, client.DryRunAll, client.FieldValidation("Strict")))
}

// checkFragment accepts YAML that is no object only if it is the chart's values.
func checkFragment(example string) error {
	text, err := os.ReadFile("../charts/backflow/values.yaml")
	if err != nil {
		return err
	}
	var values, defaults map[string]any
	if err := yaml.Unmarshal(text, &defaults); err != nil {
		return err
	}
	if err := yaml.UnmarshalStrict([]byte(example), &values); err != nil {
		return err
	}
	return checkValues(values, defaults)
}

// checkValues takes any key where the chart's default is an empty map, as for labels.
func checkValues(values, defaults map[string]any) error {
	for key, value := range values {
		if _, known := defaults[key]; !known && len(defaults) > 0 {
			return fmt.Errorf("the chart has no value %q", key)
		}
		inner, _ := value.(map[string]any)
		innerDefaults, _ := defaults[key].(map[string]any)
		if err := checkValues(inner, innerDefaults); err != nil {
			return err
		}
	}
	return nil
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	prose, _ := splitPage(page)
	punctuation, seen := regexp.MustCompile(`[^\pL\pN _-]`), map[string]int{}
	for _, heading := range captures(`(?m)^#+ (.*)$`, prose) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
		seen[name]++
		if seen[name] > 1 {
			name = fmt.Sprint(name, "-", seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := readManual(NewWithT(t))
	for name, page := range pages {
		prose, _ := splitPage(page)
		for _, link := range append(captures(`\]\(([^)\s]+)`, prose), captures(`(?m)^\[[^]]+\]: (\S+)`, prose)...) {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := name
			if file != "" {
				target = filepath.Join(filepath.Dir(name), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s links to %s, which is no heading", name, link)
			}
		}
		fromFrontPage, _ := filepath.Rel("../docs", name)
		isListed := strings.Contains(pages["../docs/README.md"], "("+fromFrontPage+")")
		if !isListed && filepath.Base(name) != "README.md" {
			t.Errorf("the manual's front page does not list %s", name)
		}
	}
}

func TestTheManualExplainsEveryReason(t *testing.T) {
	g := NewWithT(t)
	var reasons []string
	for _, source := range readFiles(g, "apis", ".go") {
		reasons = append(reasons, captures(`\wReason(?: +\w+)? += "(\w+)"`, source)...)
	}
	g.Expect(reasons).NotTo(BeEmpty())
	// The controllers also use Flux's constants, each of which is named after its value.
	for _, source := range readFiles(g, "controllers", ".go") {
		reasons = append(reasons, captures(`\bmeta\.(\w+)Reason\b`, source)...)
	}
	slices.Sort(reasons)
	page := readManual(g)["../docs/troubleshooting.md"]
	for _, reason := range slices.Compact(reasons) {
		if !strings.Contains(page, "`"+reason+"`") {
			t.Errorf("docs/troubleshooting.md lacks the reason %s", reason)
		}
	}
}

func TestTheManualNamesRealTests(t *testing.T) {
	g := NewWithT(t)
	var tests []string
	for _, dir := range []string{"cmd", "controllers", "e2e", "engine", "internal", "providers"} {
		for _, source := range readFiles(g, dir, ".go") {
			tests = append(tests, captures(`(?m)^func ((?:Test|Fuzz)\w+)\(`, source)...)
		}
	}
	for name, page := range readManual(g) {
		for _, test := range captures("`((?:Test|Fuzz)[A-Z]\\w+)`", page) {
			if !slices.Contains(tests, test) {
				t.Errorf("%s names %s, which does not exist", name, test)
			}
		}
	}
}
