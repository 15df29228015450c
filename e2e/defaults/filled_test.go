package defaults

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// expectFilled requires that an object's mirrored file, with its defaults, is the object that the server stores. Policy
// checks judge that document.
func expectFilled(t *testing.T, o object) {
	t.Helper()
	mirrored, err := manifest.Decode(objects.FromRaw(o.typ, o.live, o.schema, nil).Text)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	filled, live := manifest.WithDefaults(mirrored, o.schema), runtime.DeepCopyJSON(o.live.Object)
	for _, difference := range differences(o.typ.Kind, filled, live) {
		if !difference.isExpected() {
			t.Errorf("With its defaults, the file has %#v at %s, and the server has %#v.\n%s",
				difference.filled, difference.path, difference.live, o)
		}
	}
}

type difference struct {
	// path starts with the kind, and has no indexes.
	path         string
	filled, live any
}

func differences(path string, filled, live any) (found []difference) {
	filledMap, isFilledMap := filled.(manifest.Map)
	liveMap, isLiveMap := live.(manifest.Map)
	filledList, _ := filled.([]any)
	liveList, _ := live.([]any)
	switch {
	case reflect.DeepEqual(filled, live):
	case isFilledMap && isLiveMap:
		for key, value := range liveMap {
			found = append(found, differences(path+"."+key, filledMap[key], value)...)
		}
		for key, value := range filledMap {
			if _, has := liveMap[key]; !has && value != nil {
				found = append(found, difference{path + "." + key, value, nil})
			}
		}
	case len(filledList) > 0 && len(filledList) <= len(liveList):
		for i, item := range filledList {
			found = append(found, differences(path, item, liveList[i])...)
		}
		if extra := liveList[len(filledList):]; len(extra) > 0 {
			found = append(found, difference{path, nil, extra})
		}
	case manifest.Inline(filled) != manifest.Inline(live):
		// The text is the same for the two Go types of a whole number.
		found = append(found, difference{path, filled, live})
	}
	return found
}

// isExpected lists what WithDefaults does not claim to know.
func (d difference) isExpected() bool {
	_, field, _ := strings.Cut(d.path, ".")
	switch {
	case strings.HasPrefix(field, "status"):
		return true
	case d.live == nil:
		// Only newer servers have these fields.
		return d.path == "StatefulSet.spec.updateStrategy.rollingUpdate.maxUnavailable" ||
			d.path == "CSIDriver.spec.preventPodSchedulingIfMissing"
	case d.filled != nil:
		return false
	}
	isAllocated := slices.Contains([]string{
		"metadata.uid", "metadata.generation", "metadata.creationTimestamp", "metadata.managedFields",
		"metadata.finalizers",
	}, field) || strings.HasSuffix(field, "controller-uid") || slices.Contains([]string{
		"Service.spec.clusterIP", "Service.spec.clusterIPs", "Service.spec.ipFamilies", "Service.spec.ports.nodePort",
		"Service.spec.healthCheckNodePort", "Job.spec.selector", "Job.metadata.labels.job-name",
		"Job.metadata.labels.batch.kubernetes.io/job-name", "DaemonSet.metadata.annotations",
		"CertificateSigningRequest.spec.username", "CertificateSigningRequest.spec.uid",
		"CertificateSigningRequest.spec.groups",
	}, d.path)
	isFromAdmission := slices.Contains([]string{
		"Pod.spec.tolerations", "Pod.spec.priority", "Pod.spec.priorityClassName", "Pod.spec.preemptionPolicy",
		"Pod.spec.volumes", "Pod.spec.containers.volumeMounts", "Pod.spec.initContainers.volumeMounts",
		"Pod.spec.imagePullSecrets", "Pod.spec.overhead", "PersistentVolumeClaim.spec.storageClassName",
		"Ingress.spec.ingressClassName", "Node.spec.taints",
	}, d.path)
	return isAllocated || isFromAdmission
}
