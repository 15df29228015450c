package manifest

import "testing"

func TestBookkeepingGoesAndIntentStays(t *testing.T) {
	testCleaning(t, []cleaning{
		{"the server's metadata", "x.io/Gadget", `
metadata: {name: a, uid: u, resourceVersion: "7", generation: 2, creationTimestamp: "2026-01-01T00:00:00Z", ownerReferences: [{uid: o}]}
settings: {uid: mine, status: mine, none: [], zero: 0}
status: {ready: true}`, named + `settings: {uid: mine, status: mine, none: [], zero: 0}`},
		{"tracking keys", "/ConfigMap", `
metadata:
  name: a
  labels: {kustomize.toolkit.fluxcd.io/name: x, helm.toolkit.fluxcd.io/namespace: x, argocd.argoproj.io/instance: x}
  annotations:
    argocd.argoproj.io/tracking-id: x
    control-plane.alpha.kubernetes.io/leader: x
    deployment.kubernetes.io/revision: "3"
    kubectl.kubernetes.io/last-applied-configuration: x`, named},
		{"people's keys with the same prefixes", "/ConfigMap", `
metadata:
  name: a
  labels: {kustomize.toolkit.fluxcd.io/prune: disabled, argocd.argoproj.io/secret-type: cluster, app.kubernetes.io/instance: a}
  annotations: {argocd.argoproj.io/sync-wave: "1", kubectl.kubernetes.io/default-container: main, kapp.k14s.io/change-group: x}`, ""},
		{"system finalizers", "/PersistentVolumeClaim",
			`metadata: {name: a, finalizers: [kubernetes.io/pvc-protection, example.com/keep]}`, `metadata: {name: a, finalizers: [example.com/keep]}`},
		{"a namespace", "/Namespace", "metadata: {name: a, labels: {kubernetes.io/metadata.name: a}}\nspec: {finalizers: [kubernetes]}", named},
		{"a restart", "apps/Deployment",
			named + `spec: {template: {metadata: {creationTimestamp: null, labels: {app: a}, annotations: {kubectl.kubernetes.io/restartedAt: x}}}}`,
			named + `spec: {template: {metadata: {labels: {app: a}}}}`},
		{"a Job's derived selector", "batch/Job", named + `
spec:
  selector: {matchLabels: {batch.kubernetes.io/controller-uid: u}}
  template: {metadata: {labels: {app: a, controller-uid: u, batch.kubernetes.io/controller-uid: u, job-name: a, batch.kubernetes.io/job-name: a}}}`,
			named + `spec: {template: {metadata: {labels: {app: a}}}}`},
		{"a Job's manual selector", "batch/Job",
			named + `spec: {manualSelector: true, selector: {matchLabels: {controller-uid: u}}, template: {metadata: {labels: {controller-uid: u}}}}`, ""},
		{"aggregated rules", "rbac.authorization.k8s.io/ClusterRole",
			named + "aggregationRule: {clusterRoleSelectors: [{}]}\nrules: [{verbs: [get]}]", named + "aggregationRule: {clusterRoleSelectors: [{}]}"},
		{"an issued token", "/Secret",
			named + "type: kubernetes.io/service-account-token\ndata: {token: eA==, ca.crt: eA==, namespace: eA==}", named + "type: kubernetes.io/service-account-token"},
		{"a token that someone stored", "/Secret", named + "type: Opaque\ndata: {token: eA==}", ""},
		{"a claim's uid", "/PersistentVolume", named + `spec: {claimRef: {name: c, uid: u, resourceVersion: "1"}}`, named + `spec: {claimRef: {name: c}}`},
		{"a custom kind with a built-in name", "x.io/Service", named + `spec: {type: ClusterIP, clusterIP: 10.0.0.1}`, ""},
		{"empty maps that mean something", "networking.k8s.io/NetworkPolicy", named + `spec: {podSelector: {}, egress: [{}]}`, ""},
	})
}

func TestEquivalentLooksPastDefaultsOnly(t *testing.T) {
	const service = "apiVersion: v1\nkind: Service\n" + named
	short := parse(t, service+"spec: {ports: [{port: 80}]}")
	const spelledOut = service + "spec: {type: ClusterIP, ports: [{port: 80, targetPort: 80, protocol: TCP}]}"
	long := parse(t, spelledOut)
	if Difference(short, long, nil) != "" {
		t.Error("defaults make a difference")
	}
	assertSame(t, long, parse(t, spelledOut))
	if Difference(short, parse(t, service+"spec: {ports: [{port: 80, protocol: UDP}]}"), nil) != "spec.ports[0].protocol" {
		t.Error("the protocol makes no difference")
	}
}
