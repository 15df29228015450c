package manifest

import "testing"

func TestAllocatedFieldsGoAndChosenOnesStay(t *testing.T) {
	const (
		address = `spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, selector: {app: a}}`
		claim   = `spec: {volumeName: pv, storageClassName: fast, accessModes: [ReadWriteOnce]}`
	)
	finalized := func(created string) string {
		return `metadata: {name: a, finalizers: [x.io/f], managedFields: [{manager: helm, fieldsV1: ` + created +
			`}, {manager: operator, fieldsV1: {"f:metadata": {"f:finalizers": {'v:"x.io/f"': {}}}}}]}`
	}
	testCleaning(t, []cleaning{
		{"an allocated address", "/Service", ownedBy("helm", `{"f:spec": {"f:selector": {}}}`) + address, named + `spec: {selector: {app: a}}`},
		{"a chosen address", "/Service", ownedBy("helm", `{"f:spec": {"f:clusterIP": {}, "f:ipFamilyPolicy": {}}}`) + address,
			named + `spec: {clusterIP: 10.0.0.1, ipFamilyPolicy: SingleStack, selector: {app: a}}`},
		{"an address of unknown origin", "/Service", named + address, named + `spec: {ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, selector: {app: a}}`},
		{"headless", "/Service", named + `spec: {clusterIP: None, clusterIPs: [None]}`, named + `spec: {clusterIP: None}`},
		{"node ports, by port and protocol", "/Service",
			ownedBy("helm", `{"f:spec": {"f:ports": {'k:{"port":53,"protocol":"TCP"}': {"f:port": {}}, 'k:{"port":53,"protocol":"UDP"}': {"f:nodePort": {}}}}}`) +
				`spec: {ports: [{port: 53, protocol: TCP, nodePort: 31111}, {port: 53, protocol: UDP, nodePort: 30053}]}`,
			named + `spec: {ports: [{port: 53}, {port: 53, protocol: UDP, nodePort: 30053}]}`},
		{"a claim that the controller bound", "/PersistentVolumeClaim",
			ownedBy("kube-controller-manager", `{"f:spec": {"f:volumeName": {}}}`) + claim, named + `spec: {accessModes: [ReadWriteOnce]}`},
		{"a claim that names its volume", "/PersistentVolumeClaim",
			ownedBy("helm", `{"f:spec": {"f:volumeName": {}, "f:storageClassName": {}}}`) + claim, named + claim},
		{"a volume that the controller bound", "/PersistentVolume",
			"metadata: {name: a, annotations: {pv.kubernetes.io/bound-by-controller: \"yes\"}}\nspec: {claimRef: {name: c}, storageClassName: fast}",
			named + `spec: {storageClassName: fast}`},
		{"an account's token", "/ServiceAccount",
			ownedBy("helm", `{"f:secrets": {'k:{"name":"mine"}': {}}}`) + `secrets: [{name: mine}, {name: a-token-x}]`, named + `secrets: [{name: mine}]`},
		{"what admission adds to a Pod", "/Pod", ownedBy("helm", `{"f:spec": {"f:containers": {}}}`) + `
spec:
  nodeName: node
  priority: 0
  containers: [{name: c, volumeMounts: [{name: kube-api-access-x}]}]
  volumes: [{name: kube-api-access-x}]
  tolerations: [{key: node.kubernetes.io/not-ready, tolerationSeconds: 300}, {key: gpu}]`,
			named + `spec: {containers: [{name: c}], tolerations: [{key: gpu}]}`},
		{"finalizers, by who added them", "x.io/Gadget", `
metadata:
  name: a
  finalizers: [x.io/author, x.io/operator]
  managedFields:
  - {manager: helm, fieldsV1: {"f:spec": {}, "f:metadata": {"f:finalizers": {'v:"x.io/author"': {}}}}}
  - {manager: operator, fieldsV1: {"f:metadata": {"f:finalizers": {'v:"x.io/operator"': {}}}}}`,
			`metadata: {name: a, finalizers: [x.io/author]}`},
		{"a finalizer on an object that is only a spec", "x.io/Gadget", finalized(`{"f:spec": {}}`), named},
		{"a finalizer on an object that is only labels", "x.io/Gadget", finalized(`{"f:metadata": {"f:labels": {}}}`), named},
		{"a finalizer that is all that anyone wrote", "x.io/Gadget", finalized(`{}`), `metadata: {name: a, finalizers: [x.io/f]}`},
		{"the targets of addresses, ready or not", "/Endpoints",
			named + `subsets: [{addresses: [{targetRef: {name: p, uid: u}}], notReadyAddresses: [{targetRef: {name: q, uid: v, resourceVersion: "1"}}]}]`,
			named + `subsets: [{addresses: [{targetRef: {name: p}}], notReadyAddresses: [{targetRef: {name: q}}]}]`},
		{"autoscaled replicas", "apps/Deployment",
			ownedBy("kube-controller-manager, subresource: scale", `{"f:spec": {"f:replicas": {}}}`) + `spec: {replicas: 7, paused: true}`, named + `spec: {paused: true}`},
		{"replicas that a person scaled", "apps/Deployment",
			ownedBy("kubectl, subresource: scale", `{"f:spec": {"f:replicas": {}}}`) + `spec: {replicas: 7}`, named + `spec: {replicas: 7}`},
	})
}
