package restore

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
)

// readiness is how one object stands.
type readiness struct {
	status status.Status
	reason string
	// isFinal is true if more waiting will not make the object ready.
	isFinal bool
}

func ready() readiness { return readiness{status: status.CurrentStatus} }

func (r readiness) isReady() bool { return r.status == status.CurrentStatus }

// hasNoStatus knows the most numerous kinds that are ready once they exist. They need not be read.
func hasNoStatus(id manifest.ID) bool {
	return id.Group == "rbac.authorization.k8s.io" ||
		id.Group == "" && slices.Contains([]string{"ConfigMap", "Secret", "ServiceAccount"}, id.Kind)
}

// judge takes an object as it was read, or the error of that.
func (a *awaitedObject) judge(current *unstructured.Unstructured, err error) readiness {
	isGone := apierrors.IsNotFound(err) || err == nil && current == nil
	switch {
	case isGone && (a.deletedUID != "" || a.expires):
		return ready()
	case isGone:
		return readiness{status.NotFoundStatus, "it has been deleted since", true}
	case err != nil:
		return readiness{status.UnknownStatus, "it cannot be read: " + err.Error(), apierrors.IsForbidden(err)}
	case a.deletedUID != "" && a.deletedUID != current.GetUID():
		return ready()
	case a.deletedUID != "":
		return readiness{status: status.TerminatingStatus, reason: whyNotGone(current)}
	}
	r := readinessOf(current)
	if a.sensitive && !r.isReady() {
		r.reason = "its conditions are left out, since they may quote a value"
	}
	return r
}

func whyNotGone(obj *unstructured.Unstructured) string {
	if finalizers := obj.GetFinalizers(); len(finalizers) > 0 {
		return fmt.Sprintf("it is deleted, but the finalizers %v hold it", finalizers)
	}
	return "it is deleted, but not gone yet"
}

// readinessOf is the verdict of kstatus, with the conditions of the kinds that kstatus always takes for ready.
func readinessOf(obj *unstructured.Unstructured) readiness {
	result, err := status.Compute(obj)
	if err != nil {
		return readiness{status: status.UnknownStatus, reason: "its status cannot be read: " + err.Error()}
	}
	id, _ := manifest.Identify(obj.Object)
	kind := objects.KindOf(id).String()
	switch {
	case kind == "Pod" && mapAt(obj.Object, "status")["phase"] == string(corev1.PodFailed):
		return readiness{status.FailedStatus, result.Message, true}
	case kind == "APIService.apiregistration.k8s.io" && conditionOf(obj.Object, "Available")["status"] != "True":
		message, _ := conditionOf(obj.Object, "Available")["message"].(string)
		return readiness{status: status.InProgressStatus, reason: cmp.Or(message, "it is not available")}
	}
	r := readiness{status: result.Status, reason: cmp.Or(result.Message, "its conditions give no message")}
	// A Pod that crashes often only lacks another that is starting too, and a CRD may get its CA later.
	r.isFinal = result.Status == status.FailedStatus && kind != "Pod" && !hasInvalidCA(obj.Object)
	if failure := conditionOf(obj.Object, "ReplicaFailure"); failure["status"] == "True" {
		r.reason += fmt.Sprintf("; %v", failure["message"])
	}
	return r
}

// conditionOf returns the condition of a type, or nil.
func conditionOf(obj manifest.Map, conditionType string) manifest.Map {
	for _, condition := range mapsAt(mapAt(obj, "status"), "conditions") {
		if condition["type"] == conditionType {
			return condition
		}
	}
	return nil
}

// whyPodsWait returns the first cause that one of a workload's Pods states, or "".
func whyPodsWait(pods []corev1.Pod) string {
	for _, pod := range pods {
		for _, c := range pod.Status.Conditions {
			if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
				return fmt.Sprintf("the Pod %s is not scheduled: %s", pod.Name, cmp.Or(c.Message, c.Reason))
			}
		}
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if waiting := c.State.Waiting; waiting != nil && waiting.Message != "" {
				return fmt.Sprintf("the Pod %s has %s: %s", pod.Name, waiting.Reason, waiting.Message)
			}
		}
	}
	if at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return !isPodReady(pod) }); at >= 0 {
		return fmt.Sprintf("the Pod %s is %s, and not ready", pods[at].Name, pods[at].Status.Phase)
	}
	return ""
}
