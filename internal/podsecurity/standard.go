package podsecurity

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// maxParts is the most containers and volumes that a rule is applied to one by one. Each costs as much as the Pod's
// own fields.
const maxParts = 200

// Standard is the rules of one level in one version.
type Standard []rule

type rule struct {
	id    string
	check policy.CheckPodFn
}

// Violation is a rule that a Pod's own fields break, or one of its containers or volumes.
type Violation struct {
	// Rule is the library's name for it, such as "runAsNonRoot".
	Rule string
	// Part is a path such as "spec.containers[name=api]", or is empty for the Pod's own fields.
	Part string
	// Field is the whole path from the Pod.
	Field string
	// Message is in the API server's words.
	Message string
}

// NewStandard returns the rules that the API server enforces for a level.
func NewStandard(level psa.LevelVersion) (Standard, error) {
	// The library's results do not name their rules. So one evaluation records which rules it selects.
	var standard Standard
	checks := policy.DefaultChecks()
	for _, check := range checks {
		for i, version := range check.Versions {
			check.Versions[i].CheckPod = func(*metav1.ObjectMeta, *corev1.PodSpec) policy.CheckResult {
				standard = append(standard, rule{id: string(check.ID), check: version.CheckPod})
				return policy.CheckResult{}
			}
		}
	}
	evaluator, err := policy.NewEvaluator(checks, nil)
	if err != nil {
		return nil, err
	}
	evaluator.EvaluatePod(level, &metav1.ObjectMeta{}, &corev1.PodSpec{})
	return standard, nil
}

// Violations returns none if the standard admits the Pod. The whole Pod decides which rules are broken.
func (s Standard) Violations(pod *corev1.PodTemplateSpec) (violations []Violation) {
	for _, r := range s {
		result := r.check(&pod.ObjectMeta, &pod.Spec)
		if result.Allowed {
			continue
		}
		found := r.locate(pod)
		if len(found) == 0 {
			found = []Violation{{Rule: r.id, Field: "spec", Message: describe(result)}}
		}
		violations = append(violations, found...)
	}
	return violations
}

// locate applies a broken rule to the Pod's own fields, and then to those with one container or volume at a time.
func (r rule) locate(pod *corev1.PodTemplateSpec) (violations []Violation) {
	whole, spec := &pod.Spec, pod.Spec
	if len(whole.InitContainers)+len(whole.Containers)+len(whole.EphemeralContainers)+len(whole.Volumes) > maxParts {
		return nil
	}
	spec.InitContainers, spec.Containers, spec.EphemeralContainers, spec.Volumes = nil, nil, nil, nil
	own := r.check(&pod.ObjectMeta, &spec)
	if !own.Allowed {
		violations = append(violations, Violation{Rule: r.id, Field: podField(r.id, pod), Message: describe(own)})
	}
	try := func(list, name string, field func() string) {
		if result := r.check(&pod.ObjectMeta, &spec); !result.Allowed && result != own {
			part := "spec." + list + "[name=" + name + "]"
			violations = append(violations, Violation{r.id, part, part + field(), describe(result)})
		}
	}
	tryContainer := func(list string, container corev1.Container) {
		spec.Containers = append(spec.Containers[:0], container)
		try(list, container.Name, func() string { return containerField(r.id, &spec.Containers[0]) })
	}
	for _, container := range whole.InitContainers {
		tryContainer("initContainers", container)
	}
	for _, container := range whole.Containers {
		tryContainer("containers", container)
	}
	for _, container := range whole.EphemeralContainers {
		tryContainer("ephemeralContainers", corev1.Container(container.EphemeralContainerCommon))
	}
	spec.Containers = nil
	for i := range whole.Volumes {
		spec.Volumes = whole.Volumes[i : i+1]
		try("volumes", spec.Volumes[0].Name, func() string { return volumeField(&spec.Volumes[0]) })
	}
	return violations
}

func describe(result policy.CheckResult) string {
	if result.ForbiddenDetail == "" {
		return result.ForbiddenReason
	}
	return result.ForbiddenReason + " (" + result.ForbiddenDetail + ")"
}
