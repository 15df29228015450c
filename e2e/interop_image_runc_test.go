//go:build interop

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/backflow-hub/backflow/e2e/fleet"
)

const accountMountPath = "/var/run/secrets/kubernetes.io/serviceaccount"

// runtimeConfig is the part of an OCI bundle's config.json that the tests read or set. A process that is given no
// capabilities has none.
type runtimeConfig struct {
	OCIVersion string `json:"ociVersion"`
	Process    struct {
		User struct {
			UID int64 `json:"uid"`
			GID int64 `json:"gid"`
		} `json:"user"`
		Args            []string `json:"args"`
		Env             []string `json:"env"`
		Cwd             string   `json:"cwd"`
		Capabilities    struct{} `json:"capabilities"`
		NoNewPrivileges bool     `json:"noNewPrivileges"`
	} `json:"process"`
	Root struct {
		Path     string `json:"path"`
		Readonly bool   `json:"readonly"`
	} `json:"root"`
	Mounts []runtimeMount `json:"mounts"`
	Linux  struct {
		Namespaces []map[string]string `json:"namespaces"`
	} `json:"linux"`
}

type runtimeMount struct {
	Destination string   `json:"destination"`
	Type        string   `json:"type"`
	Source      string   `json:"source"`
	Options     []string `json:"options"`
}

// imageConfig returns what umoci made of the image's own settings.
func (r chartRelease) imageConfig() (config runtimeConfig) {
	r.t.Helper()
	r.Expect(json.Unmarshal([]byte(r.readFile(filepath.Join(r.image, "config.json"))), &config)).To(Succeed())
	return config
}

// runContainer does with runc what a kubelet has a container runtime do. It keeps this machine's network.
func (r chartRelease) runContainer(spec corev1.PodSpec, pod chartPod, token string) *fleet.Process {
	r.t.Helper()
	r.writeVolume(pod.files+accountMountPath, map[string][]byte{
		"token":     []byte(token),
		"ca.crt":    r.hub.Config(token).CAData,
		"namespace": []byte(r.installedIn),
	})
	data, err := json.Marshal(r.containerConfig(spec, pod))
	r.Expect(err).NotTo(HaveOccurred())
	bundle, state := r.t.TempDir(), r.t.TempDir()
	r.Expect(os.WriteFile(filepath.Join(bundle, "config.json"), data, 0o600)).To(Succeed())
	runc := r.command("runc")
	process, err := world.Run(pod.name, nil, runc, "--root", state, "run", "--bundle", bundle, pod.name)
	r.Expect(err).NotTo(HaveOccurred())
	// A container outlives a runc that is killed.
	r.t.Cleanup(func() { _ = exec.Command(runc, "--root", state, "delete", "--force", pod.name).Run() })
	return process
}

func (r chartRelease) containerConfig(spec corev1.PodSpec, pod chartPod) runtimeConfig {
	r.t.Helper()
	container, config := spec.Containers[0], r.imageConfig()
	r.Expect(container.Command).To(BeEmpty())
	r.Expect(container.SecurityContext.Capabilities).To(Equal(&corev1.Capabilities{Drop: []corev1.Capability{"ALL"}}))
	process := &config.Process
	// A container's args replace the image's CMD, and follow its entry point.
	process.Args = append(process.Args[:1], pod.args...)
	process.Env = append(process.Env, pod.env...)
	process.User.UID, process.User.GID = *spec.SecurityContext.RunAsUser, *spec.SecurityContext.RunAsGroup
	process.NoNewPrivileges = !*container.SecurityContext.AllowPrivilegeEscalation
	config.Root.Path = filepath.Join(r.image, "rootfs")
	config.Root.Readonly = *container.SecurityContext.ReadOnlyRootFilesystem
	config.Linux.Namespaces = []map[string]string{{"type": "pid"}, {"type": "ipc"}, {"type": "uts"}, {"type": "mount"}}
	config.Mounts = slices.DeleteFunc(config.Mounts, func(mount runtimeMount) bool {
		return mount.Destination != "/proc" && mount.Destination != "/dev"
	})
	for _, mount := range append(container.VolumeMounts, corev1.VolumeMount{MountPath: accountMountPath}) {
		mode := "ro"
		isEmptyDir := func(volume corev1.Volume) bool { return volume.Name == mount.Name && volume.EmptyDir != nil }
		if !mount.ReadOnly && slices.ContainsFunc(spec.Volumes, isEmptyDir) {
			mode = "rw"
		}
		config.Mounts = append(config.Mounts,
			runtimeMount{mount.MountPath, "bind", pod.files + mount.MountPath, []string{"bind", mode}})
	}
	return config
}
