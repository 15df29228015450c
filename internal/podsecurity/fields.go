package podsecurity

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// The library names fields only in prose. This file has the field of each rule.

// securityField returns the field of a securityContext that a rule reads, or "".
func securityField(rule string) string {
	switch name, _, _ := strings.Cut(rule, "_"); name {
	case "allowPrivilegeEscalation", "appArmorProfile", "capabilities", "privileged", "procMount", "runAsNonRoot",
		"runAsUser", "seLinuxOptions", "seccompProfile", "sysctls":
		return ".securityContext." + name
	case "windowsHostProcess":
		return ".securityContext.windowsOptions.hostProcess"
	}
	return ""
}

func podField(rule string, pod *corev1.PodTemplateSpec) string {
	context := pod.Spec.SecurityContext
	if context == nil {
		context = &corev1.PodSecurityContext{}
	}
	switch {
	case rule == "hostNamespaces" && pod.Spec.HostNetwork:
		return "spec.hostNetwork"
	case rule == "hostNamespaces" && pod.Spec.HostPID:
		return "spec.hostPID"
	case rule == "hostNamespaces":
		return "spec.hostIPC"
	case rule == "appArmorProfile" && context.AppArmorProfile == nil,
		rule == "seccompProfile_baseline" && context.SeccompProfile == nil:
		return "metadata.annotations"
	}
	return "spec" + securityField(rule)
}

// containerField returns a path that starts with a dot, or "" for a rule that is not known.
func containerField(rule string, container *corev1.Container) string {
	switch rule {
	case "hostPorts":
		i := slices.IndexFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 })
		if i >= 0 && container.Ports[i].Name != "" {
			return ".ports[name=" + container.Ports[i].Name + "].hostPort"
		}
		return ".ports[" + strconv.Itoa(i) + "].hostPort"
	case "hostProbesAndHostLifecycle":
		return hostField(container)
	}
	return securityField(rule)
}

// hostField returns the first probe or hook that names a host.
func hostField(container *corev1.Container) (field string) {
	try := func(path string, get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) {
		switch {
		case field != "":
		case get != nil && get.Host != "":
			field = path + ".httpGet.host"
		case socket != nil && socket.Host != "":
			field = path + ".tcpSocket.host"
		}
	}
	tryProbe := func(path string, probe *corev1.Probe) {
		if probe != nil {
			try(path, probe.HTTPGet, probe.TCPSocket)
		}
	}
	tryHook := func(path string, hook *corev1.LifecycleHandler) {
		if hook != nil {
			try(path, hook.HTTPGet, hook.TCPSocket)
		}
	}
	tryProbe(".livenessProbe", container.LivenessProbe)
	tryProbe(".readinessProbe", container.ReadinessProbe)
	tryProbe(".startupProbe", container.StartupProbe)
	if container.Lifecycle != nil {
		tryHook(".lifecycle.postStart", container.Lifecycle.PostStart)
		tryHook(".lifecycle.preStop", container.Lifecycle.PreStop)
	}
	return field
}

// volumeField returns a volume's source, such as ".hostPath".
func volumeField(volume *corev1.Volume) string {
	source := reflect.ValueOf(&volume.VolumeSource).Elem()
	for i := range source.NumField() {
		if !source.Field(i).IsZero() {
			name, _, _ := strings.Cut(source.Type().Field(i).Tag.Get("json"), ",")
			return "." + name
		}
	}
	return ""
}
