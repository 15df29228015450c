package fleet

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// HubNamespace is the hub's own.
const HubNamespace = "backflow-system"

// Hub is backflow hub as a process, under the ServiceAccount that it ships with.
type Hub struct {
	*Process
	cluster    *Cluster
	binary     string
	kubeconfig string
}

const hubBindings = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: backflow}
roleRef: {kind: ClusterRole, name: backflow}
subjects: [{kind: ServiceAccount, name: backflow, namespace: backflow-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: backflow, namespace: backflow-system}
roleRef: {kind: Role, name: backflow}
subjects: [{kind: ServiceAccount, name: backflow, namespace: backflow-system}]
`

// InstallHub applies the CRDs and the hub's RBAC. It does not start the hub.
func (c *Cluster) InstallHub(ctx context.Context, binary string) (*Hub, error) {
	chart := filepath.Join(Root(), "charts", "backflow")
	files, _ := filepath.Glob(filepath.Join(chart, "crds", "*.yaml"))
	manifests := "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + HubNamespace + "}\n"
	for _, file := range append(files, filepath.Join(chart, "files", "role.yaml")) {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		manifests += "---\n" + string(data)
	}
	if err := ApplyYAML(ctx, c, manifests+"---"+hubBindings); err != nil {
		return nil, err
	}
	token, err := c.ServiceAccountToken(ctx, HubNamespace, "backflow")
	if err != nil {
		return nil, err
	}
	h := &Hub{cluster: c, binary: binary, kubeconfig: filepath.Join(c.fleet.Dir, c.Name+"-backflow.kubeconfig")}
	if err := os.WriteFile(h.kubeconfig, c.Kubeconfig(token), 0o600); err != nil {
		return nil, err
	}
	return h, Await(ctx, time.Minute, func() error {
		served, err := c.Clientset.Discovery().ServerResourcesForGroupVersion("configbutler.ai/v1alpha3")
		// Each kind is served with its status.
		if err == nil && len(served.APIResources) < 12 {
			err = fmt.Errorf("only %d resources are served", len(served.APIResources))
		}
		return err
	})
}

// Start runs the hub with an empty disk, and waits until it is ready.
func (h *Hub) Start(ctx context.Context, flags ...string) (err error) {
	probes := FreeAddress()
	home, err := os.MkdirTemp(h.cluster.fleet.Dir, "disk-")
	if err != nil {
		return err
	}
	h.Process, err = h.cluster.fleet.Run(h.cluster.Name+"-backflow", []string{"POD_NAMESPACE=" + HubNamespace, "HOME=" + home, "TMPDIR=" + home},
		h.binary, append([]string{"hub", "--kubeconfig", h.kubeconfig, "--health-probe-bind-address", probes}, flags...)...)
	if err != nil {
		return err
	}
	return Await(ctx, time.Minute, func() error {
		response, err := http.Get("http://" + probes + "/readyz")
		if err == nil {
			err = response.Body.Close()
		}
		return cmp.Or(h.Alive(), err)
	})
}

// Join gives the hub a kubeconfig for a source, as a ClusterProvider that every namespace may use.
func (h *Hub) Join(ctx context.Context, name string, kubeconfig []byte) error {
	return ApplyYAML(ctx, h.cluster, fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: %[1]s, namespace: backflow-system}
stringData: {value: %[2]q}
---
apiVersion: configbutler.ai/v1alpha3
kind: ClusterProvider
metadata: {name: %[1]s}
spec:
  kubeConfig: {secretRef: {name: %[1]s}}
  allowedNamespaces: {selector: {}}
  allowSourceNamespaceOverride: true
`, name, kubeconfig))
}

// AwaitReady waits until an object of Backflow's is Ready.
func (c *Cluster) AwaitReady(ctx context.Context, kind, namespace, name string) error {
	return Await(ctx, 2*time.Minute, func() error {
		obj := &unstructured.Unstructured{}
		obj.SetAPIVersion(api.Group + "/" + api.Version)
		obj.SetKind(kind)
		if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj); err != nil {
			return err
		}
		ready := conditions.Get(conditions.UnstructuredGetter(obj), "Ready")
		if ready == nil || ready.Status != "True" || ready.ObservedGeneration != obj.GetGeneration() {
			return fmt.Errorf("%s %s is not ready: %v", kind, name, ready)
		}
		return nil
	})
}
