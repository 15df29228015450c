//go:build interop

package e2e

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

// chartPod is the container of a release's Deployment, on this machine's network.
type chartPod struct {
	*fleet.Process
	name string
	// addresses are on loopback, by the name of the container's port.
	addresses map[string]string
	// files holds each volume below its mount path.
	files     string
	args, env []string
}

// startPod runs the Deployment's container, and waits for its probes.
func (r chartRelease) startPod() chartPod {
	r.t.Helper()
	pod := r.launchPod()
	container := r.deployment().Template.Spec.Containers[0]
	for _, probe := range []*corev1.HTTPGetAction{container.LivenessProbe.HTTPGet, container.ReadinessProbe.HTTPGet} {
		r.Expect(fleet.Await(r.ctx, time.Minute, func() error {
			return cmp.Or(pod.Alive(), wantOK(http.Get("http://"+pod.addresses[probe.Port.StrVal]+probe.Path)))
		})).To(Succeed())
	}
	return pod
}

// launchPod runs the binary or the image with the Deployment's arguments, environment, Secrets and ServiceAccount.
func (r chartRelease) launchPod() chartPod {
	r.t.Helper()
	template := r.deployment().Template
	pod := r.preparePod(template.Spec)
	if r.services != nil {
		r.routeServices(template.Labels, pod)
	}
	token, err := r.hub.ServiceAccountToken(r.ctx, r.installedIn, template.Spec.ServiceAccountName)
	r.Expect(err).NotTo(HaveOccurred())
	if r.image == "" {
		pod.Process = r.runProcess(template.Spec, pod, token)
	} else {
		pod.Process = r.runContainer(template.Spec, pod, token)
	}
	r.t.Cleanup(func() {
		pod.Kill()
		if r.t.Failed() {
			r.t.Log(tail(pod.Log()))
		}
	})
	return pod
}

// preparePod writes the volumes, and moves each of the container's ports to a free one.
func (r chartRelease) preparePod(spec corev1.PodSpec) chartPod {
	r.t.Helper()
	container := spec.Containers[0]
	pod := chartPod{
		name:      r.name + "-" + strings.ToLower(rand.Text()[:5]),
		addresses: map[string]string{},
		files:     r.t.TempDir(),
	}
	var moved []string
	for _, port := range container.Ports {
		pod.addresses[port.Name] = fleet.FreeAddress()
		moved = append(moved, fmt.Sprintf("=:%d", port.ContainerPort), "="+pod.addresses[port.Name])
	}
	pod.args = replaceInEach(container.Args, moved)
	r.Expect(pod.args).NotTo(ContainElement(ContainSubstring("=:")), "a listener has no port in the container")
	for _, mount := range container.VolumeMounts {
		at := slices.IndexFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if spec.Volumes[at].EmptyDir != nil {
			// A kubelet lets every user write one.
			r.writeVolume(pod.files+mount.MountPath, nil)
			r.Expect(os.Chmod(pod.files+mount.MountPath, 0o777)).To(Succeed())
			continue
		}
		r.writeVolume(pod.files+mount.MountPath, r.volumeFiles(spec.Volumes[at].Secret))
	}
	pod.env = r.environment(container, pod.name)
	return pod
}

func replaceInEach(texts, oldAndNew []string) (replaced []string) {
	for _, text := range texts {
		replaced = append(replaced, strings.NewReplacer(oldAndNew...).Replace(text))
	}
	return replaced
}

// runProcess has no mounts, so it points the arguments at the volumes' folders, and gives the token in a kubeconfig.
func (r chartRelease) runProcess(spec corev1.PodSpec, pod chartPod, token string) *fleet.Process {
	r.t.Helper()
	var moved []string
	for _, mount := range spec.Containers[0].VolumeMounts {
		moved = append(moved, "="+mount.MountPath, "="+pod.files+mount.MountPath)
	}
	kubeconfig := filepath.Join(pod.files, "kubeconfig")
	r.Expect(os.WriteFile(kubeconfig, r.hub.Kubeconfig(token), 0o600)).To(Succeed())
	// A Pod has none of the user's proxy settings.
	env := slices.Concat([]string{"HTTPS_PROXY=", "https_proxy=", "NO_PROXY=", "no_proxy="}, pod.env,
		[]string{"KUBECONFIG=" + kubeconfig, "HOME=" + pod.files})
	process, err := world.Run(pod.name, env, world.binary, replaceInEach(pod.args, moved)...)
	r.Expect(err).NotTo(HaveOccurred())
	return process
}

func (r chartRelease) volumeFiles(volume *corev1.SecretVolumeSource) map[string][]byte {
	r.t.Helper()
	optional := volume.Optional != nil && *volume.Optional
	var secret corev1.Secret
	if err := r.get(volume.SecretName, &secret); !optional || !apierrors.IsNotFound(err) {
		r.Expect(err).NotTo(HaveOccurred())
	}
	if volume.Items == nil {
		return secret.Data
	}
	files := map[string][]byte{}
	for _, item := range volume.Items {
		data, found := secret.Data[item.Key]
		r.Expect(found || optional).To(BeTrue(), "%s has no key %s", volume.SecretName, item.Key)
		if found {
			files[item.Path] = data
		}
	}
	return files
}

// writeVolume lets every user read the files, as a kubelet does.
func (r chartRelease) writeVolume(dir string, files map[string][]byte) {
	r.t.Helper()
	r.Expect(os.MkdirAll(dir, 0o700)).To(Succeed())
	r.Expect(os.Chmod(dir, 0o755)).To(Succeed())
	for name, data := range files {
		r.Expect(os.WriteFile(filepath.Join(dir, name), data, 0o600)).To(Succeed())
		r.Expect(os.Chmod(filepath.Join(dir, name), 0o644)).To(Succeed())
	}
}

func (r chartRelease) environment(container corev1.Container, pod string) []string {
	server, err := url.Parse(r.hub.Config("").Host)
	r.Expect(err).NotTo(HaveOccurred())
	env := []string{"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port()}
	fields := map[string]string{"metadata.name": pod, "metadata.namespace": r.installedIn, "status.podIP": "127.0.0.1"}
	for _, variable := range container.Env {
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.FieldRef != nil:
			variable.Value = fields[from.FieldRef.FieldPath]
		default:
			variable.Value = string(r.secretData(from.SecretKeyRef.Name)[from.SecretKeyRef.Key])
		}
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

// stopPod also shows that the chart's RBAC allowed all that the program asked for.
func (r chartRelease) stopPod(pod chartPod) {
	r.t.Helper()
	r.Expect(pod.Terminate()).To(BeZero())
	r.Expect(checkLog(pod.Log())).To(Succeed())
	r.Expect(pod.Log()).NotTo(ContainSubstring("is forbidden"))
}
