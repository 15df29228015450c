package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// dropAllocated removes the fields that may be either chosen or filled in, where
// managedFields shows that nobody chose them. Allocation and admission come
// after field management, so what they fill in has no owner.
func dropAllocated(group, kind string, obj Map, m managed) {
	meta, spec := child(obj, "metadata"), child(obj, "spec")
	unlessChosen := func(keys ...string) {
		for _, key := range keys {
			if !m.chosen("f:spec", "f:"+key) {
				delete(spec, key)
			}
		}
	}
	dropItems(meta, "finalizers", m.addedByController)
	annotations := child(meta, "annotations")

	switch group + "/" + kind {
	case "/Service":
		// An address of unknown origin goes: another cluster would refuse it.
		if !m.provenChosen("f:spec", "f:clusterIPs") {
			delete(spec, "clusterIPs")
		}
		if spec["clusterIP"] != "None" && !m.provenChosen("f:spec", "f:clusterIP") {
			delete(spec, "clusterIP")
		}
		unlessChosen("ipFamilies", "ipFamilyPolicy", "healthCheckNodePort")
		visit(spec, "ports", func(port Map) {
			key := fmt.Sprintf(`k:{"port":%v,"protocol":%q}`, port["port"], port["protocol"])
			if !m.chosen("f:spec", "f:ports", key, "f:nodePort") {
				delete(port, "nodePort")
			}
		})
	case "/PersistentVolumeClaim":
		if annotations["pv.kubernetes.io/bound-by-controller"] != nil {
			delete(spec, "volumeName")
		}
		unlessChosen("volumeName", "storageClassName")
		if spec["dataSource"] != nil {
			unlessChosen("dataSourceRef")
		}
	case "/PersistentVolume":
		if annotations["pv.kubernetes.io/bound-by-controller"] != nil {
			delete(spec, "claimRef")
		}
	case "/ServiceAccount":
		dropItems(obj, "secrets", func(item any) bool {
			ref, _ := item.(Map)
			key := fmt.Sprintf(`k:{"name":%q}`, text(ref, "name"))
			if isGeneratedSecret(text(meta, "name"), ref) {
				return !m.provenChosen("f:secrets", key)
			}
			return !m.chosen("f:secrets", key)
		})
		visit(obj, "secrets", unpin)
	case "/Pod":
		unlessChosen("nodeName", "priority", "preemptionPolicy", "priorityClassName", "overhead", "imagePullSecrets")
		dropAdmitted(spec)
	case "/Node":
		unlessChosen("podCIDR", "podCIDRs", "taints")
	case "/Endpoints":
		visit(obj, "subsets.addresses.targetRef", unpin)
		visit(obj, "subsets.notReadyAddresses.targetRef", unpin)
	case "discovery.k8s.io/EndpointSlice":
		visit(obj, "endpoints.targetRef", unpin)
	case "networking.k8s.io/Ingress":
		unlessChosen("ingressClassName")
	}
}

// unpin makes a reference hold in another cluster.
func unpin(ref Map) { drop(ref, "uid", "resourceVersion") }

// addedByController reports whether a finalizer belongs only to managers that
// did not write the object's content. Such a controller adds it again, and where
// it does not run, the finalizer would block deletion for good.
func (m managed) addedByController(finalizer any) bool {
	name, _ := finalizer.(string)
	hasContent := func(e managedEntry) bool {
		if meta := child(e.fields, "f:metadata"); meta["f:finalizers"] != nil {
			return len(e.fields) > 1 || len(meta) > 1
		}
		return len(e.fields) > 0
	}
	owned := false
	for _, e := range m {
		if child(e.fields, "f:metadata", "f:finalizers", "v:"+strconv.Quote(name)) == nil {
			continue
		}
		if hasContent(e) || strings.HasPrefix(e.manager, "kubectl") || e.manager == unknownManager {
			return false
		}
		owned = true
	}
	return owned && slices.ContainsFunc(m, hasContent)
}

// dropAdmitted removes what the default admission plugins add to a Pod.
func dropAdmitted(spec Map) {
	isToken := func(item any) bool {
		m, _ := item.(Map)
		return strings.HasPrefix(text(m, "name"), "kube-api-access-")
	}
	delete(spec, "ephemeralContainers")
	dropItems(spec, "volumes", isToken)
	for _, list := range []string{"containers", "initContainers"} {
		visit(spec, list, func(c Map) { dropItems(c, "volumeMounts", isToken) })
	}
	dropItems(spec, "tolerations", func(item any) bool {
		t, _ := item.(Map)
		return t["tolerationSeconds"] == int64(300) &&
			(t["key"] == "node.kubernetes.io/not-ready" || t["key"] == "node.kubernetes.io/unreachable")
	})
}
