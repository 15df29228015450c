package hotfix_test

import (
	"maps"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/internal/gittest"
	"github.com/backflow-hub/backflow/engine/internal/hotfix"
)

const (
	imageField = "spec.template.spec.containers[name=api].image"
	policy     = ` # {"$imagepolicy": "flux-system:api"}`
)

// seenAndFound runs a test twice: with edits that the target sees, and with ones that its first snapshot finds.
func seenAndFound(t *testing.T, files gittest.Files, apply, edit, check func(*world)) {
	t.Helper()
	start := (*world).start
	for name, steps := range map[string][]func(*world){"seen": {start, edit}, "found": {edit, start}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, files, func(w *world) {
				apply(w)
				w.wait(time.Minute)
				steps[0](w)
				steps[1](w)
				check(w)
				// Nothing that was refused gets in after a restart.
				w.stop()
				w.start()
				check(w)
			})
		})
	}
}

func TestSuppliedValuesStayAsGitSpellsThem(t *testing.T) {
	for name, c := range map[string]struct {
		// inGit turns the live object into its document.
		inGit, edit []string
		field       string
	}{
		"a variable": {[]string{"api:1.0", "api:${TAG}"}, []string{"api:1.0", "api:1.1"}, imageField},
		"a variable in a removed item": {
			[]string{"value: east", "value: ${REGION:=east}"}, []string{regionVariable, ""}, "",
		},
		"a variable as a key": {[]string{"- name: api", "- name: ${APP}"}, []string{"api:1.0", "api:1.1"}, imageField},
		"an image policy":     {[]string{"api:1.0", "api:1.0" + policy}, []string{"api:1.0", "api:1.1"}, imageField},
	} {
		t.Run(name, func(t *testing.T) {
			document := strings.Replace(api, c.inGit[0], c.inGit[1], 1)
			seenAndFound(t, apiFile(document),
				func(w *world) { w.apply(flux, api) },
				func(w *world) { w.edit(api, append(c.edit, "replicas: 2", "replicas: 5")...) },
				func(w *world) {
					w.expectGit(apiFile(w.replaced(document, "replicas: 2", "replicas: 5")))
					if c.field != "" {
						w.expectReports("ValueSupplied api " + c.field)
					}
				})
		})
	}
}

func TestAVariableThatReachesTheClusterIsText(t *testing.T) {
	script := strings.Replace(settings, "blue", "echo ${HOME} blue", 1)
	seenAndFound(t, gittest.Files{"app/settings.yaml": script},
		func(w *world) { w.apply(flux, script) },
		func(w *world) { w.edit(script, "blue", "green") },
		func(w *world) { w.expectGit(gittest.Files{"app/settings.yaml": w.replaced(script, "blue", "green")}) })
}

func TestTheApplierMayChangeAnObjectsIdentity(t *testing.T) {
	for name, pairs := range map[string][]string{
		"no namespace":       {"  namespace: shop\n", ""},
		"another namespace":  {"namespace: shop", "namespace: default"},
		"a variable in both": {"name: api\n  namespace: shop", "name: ${APP}\n  namespace: ${TEAM}"},
	} {
		t.Run(name, func(t *testing.T) {
			document := strings.Replace(api, pairs[0], pairs[1], 1)
			seenAndFound(t, apiFile(document),
				func(w *world) { w.apply(flux, api) },
				func(w *world) { w.edit(api, "replicas: 2", "replicas: 5") },
				func(w *world) {
					w.expectGit(apiFile(w.replaced(document, "replicas: 2", "replicas: 5")))
					w.Expect(w.remote.Log("main")[0].Message).To(ContainSubstring("scale shop/api 2 → 5"))
				})
		})
	}
}

func TestANamesakeIsNotTakenForAnObject(t *testing.T) {
	namesake := strings.Replace(api, "namespace: shop", "namespace: other", 1)
	for name, c := range map[string]struct{ document, report string }{
		"the document has its own object": {api, "NoFile api spec.replicas"},
		"it could be either's": {
			strings.Replace(api, "  namespace: shop\n", "", 1), "Unwritable api spec.replicas",
		},
	} {
		t.Run(name, func(t *testing.T) {
			seenAndFound(t, apiFile(c.document),
				func(w *world) { w.apply(flux, api); w.apply(flux, namesake) },
				func(w *world) { w.edit(namesake, "replicas: 2", "replicas: 5") },
				func(w *world) { w.expectGit(apiFile(c.document)); w.expectReports(c.report) })
		})
	}
}

func TestTheAppliersCommonLabelsAreNotBakedIn(t *testing.T) {
	files := gittest.Files{"app/api.yaml": api, "app/settings.yaml": settings}
	seenAndFound(t, files,
		func(w *world) {
			for _, text := range files {
				w.apply(flux, w.replaced(text, "metadata:\n", "metadata:\n  labels: {team: a}\n"))
			}
		},
		func(w *world) { w.edit(api, "team: a", "team: b") },
		func(w *world) { w.expectGit(files); w.expectReports("ValueSupplied api metadata.labels.team") })
}

func TestACommonLabelThatWasEditedDuringARestartIsNotBakedIn(t *testing.T) {
	files := gittest.Files{"app/api.yaml": api, "app/settings.yaml": settings}
	inWorld(t, files, func(w *world) {
		for _, text := range files {
			w.apply(flux, w.replaced(text, "metadata:\n", "metadata:\n  labels: {team: a}\n"))
		}
		w.start()
		w.stop()
		w.edit(api, "team: a", "team: b")
		w.start()
		w.expectGit(files)
		w.expectReports("ValueSupplied api metadata.labels.team")
	})
}

func TestAValueThatTheApplierPatchesIsNotBakedInAfterARestart(t *testing.T) {
	inWorld(t, apiFile(api), func(w *world) {
		w.apply(flux, w.replaced(api, "replicas: 2", "replicas: 3"))
		w.start()
		w.edit(api, "replicas: 3", "replicas: 5")
		w.stop()
		w.edit(api, "replicas: 5", "replicas: 6")
		w.start()
		w.expectGit(apiFile(api))
		w.expectReports("Conflict api spec.replicas")
	})
}

const overlay = `resources:
- ../base
labels:
- pairs:
    stage: prod
images:
- name: shop/api
  newTag: "2.0"
replicas:
- name: api
  count: 3
configMapGenerator:
- name: flags
  namespace: shop
  literals: [a=b]
`

func overlayFiles(kustomization string) gittest.Files {
	withReference := api + "        envFrom:\n        - configMapRef:\n            name: flags\n"
	return gittest.Files{
		"base/api.yaml":           withReference,
		"base/kustomization.yaml": "resources: [api.yaml]\n",
		"app/kustomization.yaml":  kustomization,
	}
}

// applyFolder applies what the folder renders, and returns the generated ConfigMap.
func (w *world) applyFolder() (generated string) {
	documents, _, broken := folder.At(gittest.Edit(w.t, nil, w.remote.Files("main")), "app").ReadableDocuments()
	w.Expect(broken).To(BeEmpty())
	for _, doc := range documents {
		w.apply(flux, doc.Text)
		if doc.Generated {
			generated = doc.Text
		}
	}
	return generated
}

func TestAnOverlayGetsTheSmallestEdit(t *testing.T) {
	var generated string
	seenAndFound(t, overlayFiles(overlay),
		func(w *world) { generated = w.applyFolder() },
		func(w *world) {
			w.edit(api, "replicas: 3", "replicas: 5", "api:2.0", "api:2.1", "stage: prod", "stage: test")
			w.edit(generated, "a: b", "a: c")
		},
		func(w *world) {
			w.expectGit(overlayFiles(w.replaced(overlay, "count: 3", "count: 5", "2.0", "2.1")))
			_, id := w.decode(generated)
			w.expectReports("Unwritable api metadata.labels.stage", "ValueSupplied "+id.Name+" data.a")
		})
}

func TestAnImagePolicyInAnOverlayIsRespected(t *testing.T) {
	files := overlayFiles(strings.Replace(overlay, `"2.0"`, `"2.0"`+policy, 1))
	seenAndFound(t, files,
		func(w *world) { w.applyFolder() },
		func(w *world) { w.edit(api, "api:2.0", "api:2.1") },
		func(w *world) { w.expectGit(files); w.expectReports("ValueSupplied api " + imageField) })
}

func TestAGeneratedNameIsNotBakedIn(t *testing.T) {
	var name string
	seenAndFound(t, overlayFiles(overlay),
		func(w *world) { _, id := w.decode(w.applyFolder()); name = id.Name },
		func(w *world) { w.edit(api, name, "other-flags") },
		func(w *world) {
			w.expectGit(overlayFiles(overlay))
			w.expectReports("ValueSupplied api spec.template.spec.containers[name=api].envFrom")
		})
}

func TestANewReferenceToAGeneratedNameHasNoHash(t *testing.T) {
	for name, edit := range map[string][]string{
		"a new reference": {
			"      containers:\n", "      volumes: [{name: f, configMap: {name: NAME}}]\n      containers:\n",
		},
		"beside an older one": {"        envFrom:\n", "        envFrom:\n        - secretRef: {name: db}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			var generated string
			seenAndFound(t, overlayFiles(overlay),
				func(w *world) { _, id := w.decode(w.applyFolder()); generated = id.Name },
				func(w *world) { w.edit(api, edit[0], strings.Replace(edit[1], "NAME", generated, 1)) },
				func(w *world) {
					w.expectReports()
					w.Expect(w.remote.Files("main")).NotTo(Equal(overlayFiles(overlay)))
					w.Expect(w.remote.Files("main")).NotTo(ContainElement(ContainSubstring(generated)))
				})
		})
	}
}

func TestAnImagePolicyInAnAtomicListIsRespected(t *testing.T) {
	const role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\n" +
		"metadata: {name: readers, namespace: shop}\nsubjects:\n- name: api\n  kind: User\n  namespace: v1"
	files := apiFile(role + policy + "\n")
	seenAndFound(t, files,
		func(w *world) { w.apply(flux, role) },
		func(w *world) { w.edit(role, "namespace: v1", "namespace: v2") },
		func(w *world) {
			w.expectGit(files)
			w.Expect(w.target.Status().Unrecorded).To(ConsistOf(HaveField("Reason", hotfix.Supplied)))
		})
}

func TestASecretIsNeverRewritten(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: shop}\ndata: {password: b25l}\n"
	sealed := strings.Replace(secret, "b25l", `"ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"`, 1) +
		"sops: {mac: \"ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]\", version: 3.9.0}\n"
	for name, document := range map[string]string{"sealed": sealed, "plain": secret} {
		t.Run(name, func(t *testing.T) {
			files := gittest.Files{"app/db.yaml": document}
			seenAndFound(t, files,
				func(w *world) { w.apply(flux, secret) },
				func(w *world) { w.edit(secret, "b25l", "dHdv") },
				func(w *world) {
					w.expectGit(files)
					w.expectReports("Encrypted db data.password")
					state, _ := w.target.ResumeState(w.target.Mark(), false)
					w.Expect(state.Hotfixes).To(BeEmpty(), "a digest would let its readers test guesses")
				})
		})
	}
}

func TestWhatHelmRendersGetsNoFile(t *testing.T) {
	const marks = "metadata:\n  labels: {app.kubernetes.io/managed-by: Helm}\n"
	const release = marks + "  annotations: {meta.helm.sh/release-name: shop}\n"
	byManager := map[string]string{"helm-controller": release, "helm": release, "argocd-controller": marks}
	for manager, metadata := range byManager {
		t.Run(manager, func(t *testing.T) {
			seenAndFound(t, apiFile(api),
				func(w *world) { w.update(manager, w.replaced(settings, "metadata:\n", metadata)) },
				func(w *world) { w.edit(settings, "blue", "green") },
				func(w *world) {
					w.expectGit(apiFile(api))
					w.expectReports("HelmRendered settings data.color")
					if metadata == release {
						w.Expect(w.target.Status().HelmRendered).To(ConsistOf(HaveField("Name", "settings")))
					}
				})
		})
	}
}

func TestAControllersObjectGetsNoFile(t *testing.T) {
	seenAndFound(t, apiFile(api),
		func(w *world) { w.update("trust-manager", settings) },
		func(w *world) { w.edit(settings, "metadata:\n", "metadata:\n  labels: {seen: \"yes\"}\n") },
		func(w *world) { w.expectGit(apiFile(api)); w.expectReports("NoFile settings metadata.labels.seen") })
}

func TestArgoCDSubstitutesNothing(t *testing.T) {
	script := strings.Replace(settings, "blue", "echo ${HOME}", 1)
	files := gittest.Files{"app/settings.yaml": script}
	seenAndFound(t, maps.Clone(files),
		func(w *world) { w.options.Applier = hotfix.ArgoCD; w.apply("argocd-controller", script) },
		func(w *world) { w.edit(script, "echo ${HOME}", "pwd") },
		func(w *world) {
			w.expectGit(gittest.Files{"app/settings.yaml": w.replaced(script, "echo ${HOME}", "pwd")})
		})
}
