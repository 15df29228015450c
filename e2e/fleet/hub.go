package fleet

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/runtime/conditions"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/discovery"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

const (
	// HubNamespace is the hub's own.
	HubNamespace = "backflow-system"
	// ValkeyPassword is what every hub is given, in case it is to use Valkey.
	ValkeyPassword = "valkey-password"
)

// Hub is backflow hub as a process, under the ServiceAccount that it ships with.
type Hub struct {
	*Process
	cluster    *Cluster
	binary     string
	kubeconfig string
	name       string
	// extraEnv is a pointer to keep the struct comparable, as it was released.
	extraEnv *[]string
}

// SetEnv gives the next Start more environment variables, as NAME=value.
func (h *Hub) SetEnv(variables []string) { h.extraEnv = &variables }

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

// InstallHub applies the CRDs, with those of OpenReports, and the hub's RBAC. It does not start the hub.
func (c *Cluster) InstallHub(ctx context.Context, binary string) (*Hub, error) {
	chart := filepath.Join(Root(), "charts", "backflow")
	crds, _ := filepath.Glob(filepath.Join(chart, "crds", "*.yaml"))
	reportCRDs, _ := filepath.Glob(filepath.Join(chart, "files", "openreports", "*.yaml"))
	crds = append(crds, reportCRDs...)
	manifests := "apiVersion: v1\nkind: Namespace\nmetadata: {name: " + HubNamespace + "}\n"
	for _, file := range append(crds, filepath.Join(chart, "files", "role.yaml")) {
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
	h := &Hub{name: c.Name + "-backflow", cluster: c, binary: binary, kubeconfig: c.path("backflow.kubeconfig")}
	if err := os.WriteFile(h.kubeconfig, c.Kubeconfig(token), 0o600); err != nil {
		return nil, err
	}
	return h, Await(ctx, time.Minute, func() error {
		return c.checkKindsServed(len(crds), api.Group, fleetapi.Group, "openreports.io")
	})
}

// checkKindsServed returns an error if discovery shows fewer kinds in the groups than want.
func (c *Cluster) checkKindsServed(want int, groups ...string) error {
	served, err := c.Clientset.Discovery().ServerPreferredResources()
	// Another group may be an aggregated API that does not answer.
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return err
	}
	kinds := 0
	for _, list := range served {
		group, _, _ := strings.Cut(list.GroupVersion, "/")
		if slices.Contains(groups, group) {
			kinds += len(list.APIResources)
		}
	}
	if kinds < want {
		return fmt.Errorf("only %d kinds are served", kinds)
	}
	return nil
}

// Replica returns another hub for the same cluster, which has not started. The name is its POD_NAME.
func (h *Hub) Replica(name string) *Hub {
	return &Hub{name: name, cluster: h.cluster, binary: h.binary, kubeconfig: h.kubeconfig}
}

// Start runs the hub with an empty disk, and waits until it is ready.
func (h *Hub) Start(ctx context.Context, flags ...string) error {
	probeAddress := FreeAddress()
	disk, err := os.MkdirTemp(h.cluster.fleet.Dir, "disk-")
	if err != nil {
		return err
	}
	env := []string{
		"POD_NAME=" + h.name,
		"POD_NAMESPACE=" + HubNamespace,
		"REDIS_PASSWORD=" + ValkeyPassword,
		"HOME=" + disk,
		"TMPDIR=" + disk,
	}
	args := append([]string{"hub", "--kubeconfig", h.kubeconfig, "--health-probe-bind-address", probeAddress}, flags...)
	h.Process, err = h.cluster.fleet.Run(h.name, append(env, ptr.Deref(h.extraEnv, nil)...), h.binary, args...)
	if err != nil {
		return err
	}
	return Await(ctx, time.Minute, func() error {
		notReady := checkReady(h.cluster.fleet.network, probeAddress)
		return cmp.Or(h.Alive(), notReady)
	})
}

func checkReady(network Network, probeAddress string) error {
	response, err := network.httpClient().Get("http://" + probeAddress + "/readyz")
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/readyz answers %s", response.Status)
	}
	return nil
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

// Named returns an empty object of one of Backflow's kinds. A cluster-scoped one gets no namespace.
func Named(kind, namespace, name string) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(api.Group + "/" + api.Version)
	fleetKinds := []string{
		"ChangeAlert", "ClusterGroup", "ClusterImport", "ClusterRegistrationToken", "FleetMirror", "FleetRestore",
		"DriftCheck", "GitRestriction", "PolicyCheck",
	}
	if slices.Contains(fleetKinds, kind) {
		obj.SetAPIVersion(fleetapi.Group + "/" + fleetapi.Version)
	}
	obj.SetKind(kind)
	obj.SetName(name)
	clusterScoped := strings.HasPrefix(kind, "Cluster") || strings.HasPrefix(kind, "Fleet") || kind == "GitRestriction"
	if !clusterScoped {
		obj.SetNamespace(namespace)
	}
	return obj
}

// AwaitReady waits until an object of Backflow's is Ready.
func (c *Cluster) AwaitReady(ctx context.Context, kind, namespace, name string) error {
	return Await(ctx, 2*time.Minute, func() error {
		obj := Named(kind, namespace, name)
		if err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
			return err
		}
		ready := conditions.Get(conditions.UnstructuredGetter(obj), "Ready")
		if ready == nil || ready.Status != "True" || ready.ObservedGeneration != obj.GetGeneration() {
			return fmt.Errorf("%s %s is not ready: %v", kind, name, ready)
		}
		return nil
	})
}
