package e2e

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
)

const shopOfAnotherCloud = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: api, image: "nginx:1"}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {storageClassName: gp2, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: api, namespace: shop}
spec: {ingressClassName: alb, rules: [{host: api.example.com}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: shop}, stringData: {password: old}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: cloud, namespace: shop}, data: {region: east}}
`

const shopPatches = `
- target: {kind: Deployment, namespace: shop}
  patch: |
    - {op: replace, path: /spec/replicas, value: 0}
- patch: |
    {apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: ` + plaintext + `}}
- patch: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: cloud}, $patch: delete}
- target: {kind: Deploymnet}
  patch: |
    - {op: remove, path: /spec}
`

func TestMapsAndPatchesFitAFolderToAnotherCluster(t *testing.T) {
	s := newScenario(t)
	o := operator{s, s.source, nil, ""}
	s.push(map[string]string{"live/shop.yaml": shopOfAnotherCloud})
	patches := filepath.Join(t.TempDir(), "patches.yaml")
	s.Expect(os.WriteFile(patches, []byte(shopPatches), 0o600)).To(Succeed())
	flags := " --namespace-map shop=$ns --map storage-class:gp2=fast,ingress-class:alb=nginx" +
		" --map registry:docker.io=mirror.test --map host:example.com=dr.test --map host:typo.test=a.test" +
		" --patch " + patches

	s.Expect(o.expect(0, "restore --yes"+flags)).To(And(
		MatchRegexp(`(?s)create +Deployment \S+/api\n--- git/.*\+\+\+ rewritten/.*-  replicas: 3\n\+  replicas: 0\n`),
		MatchRegexp(`\+.*image: mirror.test/library/nginx:1`),
		ContainSubstring(`+  password: "*** (after)"`),
		ContainSubstring("Warning: The map host:typo.test=a.test matches nothing."),
		ContainSubstring("patches.yaml:1, entry 4 matches nothing: it is for kind Deploymnet."),
		ContainSubstring("Restored 4 of 4."),
		Not(ContainSubstring(plaintext)),
	))
	api, db := &appsv1.Deployment{ObjectMeta: s.meta("api")}, &corev1.Secret{ObjectMeta: s.meta("db")}
	ingress := &networkingv1.Ingress{ObjectMeta: s.meta("api")}
	data := &corev1.PersistentVolumeClaim{ObjectMeta: s.meta("data")}
	s.Expect(s.exists(s.source, api) && s.exists(s.source, db)).To(BeTrue())
	s.Expect(s.exists(s.source, ingress) && s.exists(s.source, data)).To(BeTrue())
	s.Expect([]string{
		api.Spec.Template.Spec.Containers[0].Image, string(db.Data["password"]),
		*ingress.Spec.IngressClassName, ingress.Spec.Rules[0].Host, *data.Spec.StorageClassName,
	}).To(Equal([]string{"mirror.test/library/nginx:1", plaintext, "nginx", "api.dr.test", "fast"}))
	s.Expect(s.exists(s.source, s.configMap("cloud", ""))).To(BeFalse())

	o.expect(0, "diff"+flags)
	s.Expect(o.expect(1, "diff --namespace-map shop=$ns")).To(ContainSubstring("4 changed, 1 missing"))
}
