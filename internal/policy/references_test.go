package policy

import (
	"testing"

	. "github.com/onsi/gomega"
)

func inShop(apiVersion, kind, name, rest string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: " + name + ", namespace: shop}, " +
		rest + "}"
}

func bindingWith(rest string) string {
	return inShop("rbac.authorization.k8s.io/v1", "RoleBinding", "a", rest)
}

func judgeReferences(t *testing.T, text string, folder Folder) []Finding {
	t.Helper()
	return checksOf(t, Options{References: true}).Judge(t.Context(), objectOf(t, text), folder)
}

func TestReferences(t *testing.T) {
	folder := folderOf(t,
		inShop("v1", "ConfigMap", "settings", `data: {text: a}, binaryData: {bytes: YQ==}`),
		inShop("v1", "Secret", "db", `data: {user: "ENC[AES256_GCM,a]"}, stringData: {host: a}, sops: {mac: a}`),
		inShop("v1", "Secret", "token", `type: kubernetes.io/service-account-token`),
		inShop("v1", "Secret", "whole", `data: "ENC[AES256_GCM,a]"`),
		inShop("v1", "Service", "web", ``),
		inShop("v1", "ServiceAccount", "api", ``),
		inShop("rbac.authorization.k8s.io/v1", "Role", "reader", ``),
		inShop("cert-manager.io/v1", "Certificate", "a", `spec: {secretName: issued}`),
		inShop("external-secrets.io/v1", "ExternalSecret", "fetched", ``),
	)
	env := func(source string) string {
		return podWith(`containers: [{name: a, env: [{name: A, valueFrom: {` + source + `}}]}]`)
	}
	volume := func(source string) string { return podWith(`volumes: [{name: v, ` + source + `}]`) }
	ingress := func(spec string) string { return inShop("networking.k8s.io/v1", "Ingress", "a", "spec: {"+spec+"}") }
	const inEnv, inVolume = " spec.containers[name=a].env[name=A].valueFrom.", " spec.volumes[name=v]."
	for _, test := range []struct{ text, want string }{
		{env(`configMapKeyRef: {name: settings, key: text}`), ""},
		{env(`configMapKeyRef: {name: gone, key: text}`), "Fail ConfigMap" + inEnv + "configMapKeyRef.name"},
		{env(`configMapKeyRef: {name: settings, key: b}`), "Fail ConfigMap" + inEnv + "configMapKeyRef.key"},
		{env(`configMapKeyRef: {name: settings, key: b, optional: true}`), ""},
		{env(`configMapKeyRef: {name: "${name}", key: b}`), "Unknown ConfigMap" + inEnv + "configMapKeyRef.name"},
		{env(`secretKeyRef: {name: db, key: user}`), ""},
		{env(`secretKeyRef: {name: db, key: host}`), ""},
		{env(`secretKeyRef: {name: db, key: b}`), "Fail Secret" + inEnv + "secretKeyRef.key"},
		{env(`secretKeyRef: {name: whole, key: b}`), "Unknown Secret" + inEnv + "secretKeyRef.key"},
		{env(`secretKeyRef: {name: token, key: token}`), ""},
		{env(`secretKeyRef: {name: issued, key: tls.crt}`), ""},
		{env(`secretKeyRef: {name: fetched, key: a}`), ""},
		{
			podWith(`initContainers: [{name: a, envFrom: [{secretRef: {name: db}}, {secretRef: {name: gone}}]}]`),
			"Fail Secret spec.initContainers[name=a].envFrom[1].secretRef.name",
		},
		{volume(`configMap: {name: settings, items: [{key: bytes}]}`), ""},
		{volume(`configMap: {name: kube-root-ca.crt, items: [{key: ca.crt}]}`), ""},
		{volume(`configMap: {name: istio-ca-root-cert}`), ""},
		{volume(`secret: {secretName: gone, optional: true}`), ""},
		{volume(`secret: {secretName: db, items: [{key: b}]}`), "Fail Secret" + inVolume + "secret.items[0].key"},
		{
			volume(`projected: {sources: [{configMap: {name: gone}}]}`),
			"Fail ConfigMap" + inVolume + "projected.sources[0].configMap.name",
		},
		{volume(`csi: {nodePublishSecretRef: {name: a}}`), "Fail Secret" + inVolume + "csi.nodePublishSecretRef.name"},
		{podWith(`imagePullSecrets: [{name: gone}]`), "Fail Secret spec.imagePullSecrets[name=gone].name"},
		{podWith(`serviceAccountName: api, serviceAccount: gone`), ""},
		{podWith(`serviceAccountName: default`), ""},
		{podWith(`serviceAccount: gone`), "Fail ServiceAccount spec.serviceAccount"},
		{inShop("apps/v1", "StatefulSet", "a", `spec: {serviceName: gone}`), "Fail Service spec.serviceName"},

		{ingress(`defaultBackend: {service: {name: web}}, tls: [{secretName: issued}, {}]`), ""},
		{ingress(`defaultBackend: {service: {name: redirect, port: {name: use-annotation}}}`), ""},
		{ingress(`tls: [{secretName: gone}]`), "Fail Secret spec.tls[0].secretName"},
		{
			ingress(`rules: [{http: {paths: [{backend: {service: {name: gone}}}]}}]`),
			"Fail Service spec.rules[0].http.paths[0].backend.service.name",
		},
		{`{apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {tls: [{secretName: a}]},
		  metadata: {name: a, annotations: {cert-manager.io/cluster-issuer: a}}}`, ""},

		{bindingWith(`roleRef: {kind: Role, name: reader}, subjects: [{kind: ServiceAccount, name: api}]`), ""},
		{bindingWith(`roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: alice}]`), ""},
		{bindingWith(`roleRef: {kind: ClusterRole, name: "system:auth-delegator"}`), ""},
		{bindingWith(`roleRef: {kind: ClusterRole, name: reader}`), "Fail ClusterRole roleRef.name"},
		{bindingWith(`roleRef: {kind: Role, name: view}`), "Fail Role roleRef.name"},
		{
			bindingWith(`subjects: [{kind: ServiceAccount, name: api, namespace: other}]`),
			"Fail ServiceAccount subjects[name=api].name",
		},
		{`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a},
		  metadata: {name: a, labels: {kubernetes.io/bootstrapping: rbac-defaults}}}`, ""},
	} {
		var want []string
		if test.want != "" {
			want = []string{test.want}
		}
		NewWithT(t).Expect(summarize(judgeReferences(t, test.text, folder))).To(Equal(want), test.text)
	}
}

func TestWhatIsKnownOfAReferentDecides(t *testing.T) {
	g := NewWithT(t)
	resultOf := func(role string, missing Presence) (result Result) {
		binding := bindingWith(`roleRef: {kind: ClusterRole, name: "` + role + `"}`)
		for _, finding := range judgeReferences(t, binding, testFolder{missing: missing}) {
			result += finding.Result
		}
		return result
	}
	for missing, want := range map[Presence]Result{
		Absent: Fail, NotInFolder: Fail, NotMirrored: "", Undecided: Unknown,
	} {
		g.Expect(resultOf("reader", missing)).To(Equal(want), "presence %d", missing)
	}
	g.Expect(resultOf("system:misspelled", NotInFolder)).To(BeEmpty())
	g.Expect(resultOf("system:misspelled", Absent)).To(Equal(Fail))
}

func TestAMissingObjectIsOneFinding(t *testing.T) {
	pod := podWith(`containers: [{name: a, envFrom: [{secretRef: {name: db}}]}],
	  volumes: [{name: v, secret: {secretName: db, items: [{key: a}, {key: b}]}}]`)
	NewWithT(t).Expect(judgeReferences(t, pod, folderOf(t))).To(
		ConsistOf(HaveField("Message", "the Secret shop/db does not exist")))
}

func TestAnUnreadableReferentLeavesItsMissingKeyOpen(t *testing.T) {
	g := NewWithT(t)
	pod := podWith(`volumes: [{name: v, secret: {secretName: db, items: [{key: a}]}}]`)
	failed := judgeReferences(t, pod, folderOf(t, inShop("v1", "Secret", "db", ``)))
	g.Expect(failed).To(ConsistOf(HaveField("Message", "the Secret shop/db has no key a")))
	unknown := judgeReferences(t, pod, testFolder{missing: Undecided})
	g.Expect(unknown).To(HaveLen(1))
	g.Expect(unknown[0].LeavesOpen(failed[0])).To(BeTrue())

	failed[0].Subject = "shop/db2"
	g.Expect(unknown[0].LeavesOpen(failed[0])).To(BeFalse())
}
