package manifest

import (
	"cmp"
	"reflect"
	"regexp"
	"strings"
)

// podSpecPath returns the dotted path of the spec of a Pod or of a kind's Pod template, or "" if it has neither.
func podSpecPath(id ID) string {
	if id.Group == "" && id.Kind == "Pod" {
		return "spec"
	}
	if path := podTemplatePath(id.Group, id.Kind); path != "" {
		return path + ".spec"
	}
	return ""
}

func visitContainers(pod Map, fn func(container Map)) {
	visit(pod, "initContainers", fn)
	visit(pod, "containers", fn)
}

func visitHTTPGets(container Map, fn func(httpGet Map)) {
	for _, action := range []string{
		"livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop",
	} {
		visit(container, action+".httpGet", fn)
	}
}

// serviceAccountOf reads the account from the spec of a Pod, where serviceAccount is a deprecated alias.
func serviceAccountOf(pod Map) string {
	return cmp.Or(stringAt(pod, "serviceAccountName"), stringAt(pod, "serviceAccount"))
}

// resolveAliases moves the values of deprecated fields to the fields that replace them.
func resolveAliases(id ID, obj Map) {
	if path := podSpecPath(id); path != "" {
		visit(obj, path, func(pod Map) {
			if account := serviceAccountOf(pod); account != "" {
				pod["serviceAccountName"] = account
				delete(pod, "serviceAccount")
			}
		})
	}
}

// fillPodSpec adds the defaults that both Pods and templates get.
func fillPodSpec(pod Map) {
	visitContainers(pod, func(container Map) {
		// Cleaning has removed this default only where the image's name is a plain one.
		defaults{"imagePullPolicy": impliedPullPolicy(stringAt(container, "image"))}.drop(container, "")
		defaults{"optional": false}.fill(container, "env.valueFrom.fileKeyRef")
		visitHTTPGets(container, func(httpGet Map) { defaults{"path": "/"}.fill(httpGet, "") })
	})
	visit(pod, "volumes", fillVolume)
}

func fillVolume(volume Map) {
	// A volume that has only a name is an emptyDir.
	if len(volume) == 1 {
		volume["emptyDir"] = Map{}
	}
	visit(volume, "image", func(image Map) {
		defaults{"pullPolicy": impliedPullPolicy(stringAt(image, "reference"))}.fill(image, "")
	})
	fillVolumeSource(volume)
}

// unusualRegistry matches the registries that are valid, but that imagePattern leaves out.
var unusualRegistry = regexp.MustCompile(`^([a-zA-Z0-9.-]+|\[[a-fA-F0-9:]+\])(:\d+)?/`)

// impliedPullPolicy is defaultPullPolicy for any name. The server takes one that it cannot parse to have a fixed tag.
func impliedPullPolicy(image string) string {
	return cmp.Or(defaultPullPolicy(unusualRegistry.ReplaceAllString(image, "registry/")), "IfNotPresent")
}

// fillPod adds what the server gives to a Pod, but not to a template.
func fillPod(pod Map) {
	meta, spec := mapAt(pod, "metadata"), mapAt(pod, "spec")
	// Cleaning removes these from a live Pod, and a file that was exported from one has them.
	dropPodAdditions(spec)
	if seconds, _ := spec["terminationGracePeriodSeconds"].(int64); seconds < 0 {
		spec["terminationGracePeriodSeconds"] = int64(1)
	}
	visitContainers(spec, func(container Map) {
		fillHostPorts(spec, container)
		visitHTTPGets(container, func(httpGet Map) { defaults{"protocol": "HTTP1"}.fill(httpGet, "") })
		resources := mapAt(container, "resources")
		defaults(mapAt(resources, "limits")).fill(ensureMap(resources, "requests"), "")
		resolveAppArmorAnnotation(meta, spec, container)
	})
	fillPodResources(spec)
	dropMergedLabelKeys(pod)
}

func fillHostPorts(pod, container Map) {
	if pod["hostNetwork"] == true {
		visit(container, "ports", func(port Map) { defaults{"hostPort": port["containerPort"]}.fill(port, "") })
	}
}

// dropMergedLabelKeys removes the expressions that the server adds to a Pod's selectors for their label keys.
func dropMergedLabelKeys(pod Map) {
	spec := mapAt(pod, "spec")
	dropMerged := func(term Map) { dropMergedExpressions(term, mapAt(pod, "metadata", "labels")) }
	visit(spec, "topologySpreadConstraints", dropMerged)
	for _, affinity := range []string{"affinity.podAffinity", "affinity.podAntiAffinity"} {
		visit(spec, affinity+".requiredDuringSchedulingIgnoredDuringExecution", dropMerged)
		visit(spec, affinity+".preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm", dropMerged)
	}
}

func dropMergedExpressions(term, podLabels Map) {
	for list, operator := range map[string]string{"matchLabelKeys": "In", "mismatchLabelKeys": "NotIn"} {
		for _, item := range listAt(term, list) {
			key, _ := item.(string)
			merged := Map{"key": key, "operator": operator, "values": []any{podLabels[key]}}
			dropItems(mapAt(term, "labelSelector"), "matchExpressions", func(expression any) bool {
				return reflect.DeepEqual(expression, merged)
			})
		}
	}
}

// appArmorPrefix is followed by a container's name.
const appArmorPrefix = "container.apparmor.security.beta.kubernetes.io/"

// resolveAppArmorAnnotation moves a container's profile from its deprecated annotation to its field, as the server
// does. Older servers also copy the field to the annotation.
func resolveAppArmorAnnotation(meta, pod, container Map) {
	annotations := mapAt(meta, "annotations")
	key := appArmorPrefix + stringAt(container, "name")
	var profile Map
	switch value := stringAt(annotations, key); {
	case value == "unconfined":
		profile = Map{"type": "Unconfined"}
	case value == "runtime/default":
		profile = Map{"type": "RuntimeDefault"}
	case strings.HasPrefix(value, "localhost/"):
		profile = Map{"type": "Localhost", "localhostProfile": strings.TrimPrefix(value, "localhost/")}
	default:
		return
	}
	delete(annotations, key)
	if !reflect.DeepEqual(profile, mapAt(pod, "securityContext", "appArmorProfile")) {
		defaults{"appArmorProfile": profile}.fill(ensureMap(container, "securityContext"), "")
	}
}
