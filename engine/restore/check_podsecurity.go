package restore

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	psa "k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/podsecurity"
	"github.com/backflow-hub/backflow/internal/references"
)

// namespaceLevel is the Pod Security level that a namespace enforces after the restore.
type namespaceLevel struct {
	psa.LevelVersion
	// isWritten is true if a step writes the Namespace, so that no dry run meets its labels.
	isWritten bool
	err       error
}

// checkPodSecurity finds the Pods that their namespace's level would refuse. A dry run does not: the API server admits
// a workload whatever its template has, and knows no label that is not written yet.
func (f *findings) checkPodSecurity(ctx context.Context, cluster *live.Cluster, steps []*Step) error {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		return err
	}
	levels := map[string]namespaceLevel{}
	for _, s := range steps {
		if objects.IsNamespace(s.ID) && writesObject(s) {
			level := enforcedBy(labelsAt(contentOf(s.Ours), "metadata", "labels"))
			levels[s.ID.Name] = namespaceLevel{LevelVersion: level, isWritten: true}
		}
	}
	for _, s := range steps {
		pod := podOf(s)
		if pod == nil {
			continue
		}
		level, known := levels[s.ID.Namespace]
		if !known {
			level = readLevel(ctx, cluster, s.ID.Namespace)
			levels[s.ID.Namespace] = level
		}
		if s.ID.Kind == "Pod" && !level.isWritten {
			// Its own dry run tells.
			continue
		}
		v := level.judge(evaluator, pod)
		// The cluster may exempt the Pod, or have a webhook that mends it.
		if !v.isProblem || level.isWritten || s.Sensitive || !admitsPod(ctx, cluster, s.ID.Namespace, pod) {
			f.add(v, s.ID)
		}
	}
	return nil
}

// podOf returns the metadata and the spec of the Pods that a step leads to, or nil.
func podOf(s *Step) manifest.Map {
	if !writesObject(s) {
		return nil
	}
	// A PodTemplate leads to no Pod by itself, and a Pod that exists is not admitted again.
	if kind := objects.KindOf(s.ID).String(); kind == "PodTemplate" || kind == "Pod" && !createsObject(s) {
		return nil
	}
	return references.PodTemplate(s.ID, contentOf(s.Ours))
}

// enforcedBy takes a namespace's labels. As in the API server, a misspelled level is the strictest.
func enforcedBy(labels map[string]string) psa.LevelVersion {
	none := psa.LevelVersion{Level: psa.LevelPrivileged, Version: psa.LatestVersion()}
	levels, _ := psa.PolicyToEvaluate(labels, psa.Policy{Enforce: none})
	return levels.Enforce
}

func readLevel(ctx context.Context, cluster *live.Cluster, name string) namespaceLevel {
	typ := &catalog.Type{Version: "v1", Resource: "namespaces", Kind: "Namespace"}
	namespace, err := cluster.Metadata(typ, "").Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return namespaceLevel{LevelVersion: enforcedBy(nil)}
	case err != nil:
		return namespaceLevel{err: err}
	}
	return namespaceLevel{LevelVersion: enforcedBy(namespace.GetLabels())}
}

// judge names the rules that a Pod breaks, and quotes none of its values.
func (l namespaceLevel) judge(evaluator policy.Evaluator, pod manifest.Map) verdict {
	if l.err != nil {
		return unchecked(CauseAdmission, fmt.Sprintf("the Pod Security level of its namespace is not known: %v", l.err))
	}
	typed, err := podsecurity.ReadPod(pod)
	if err != nil {
		// The dry run says what is malformed.
		return verdict{}
	}
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(l.LevelVersion, &typed.ObjectMeta, &typed.Spec))
	if result.Allowed {
		return verdict{}
	}
	return problem(CauseAdmission, fmt.Sprintf("its Pods violate the Pod Security level %s of its namespace: %s",
		l.LevelVersion, result.ForbiddenReason()))
}

// admitsPod reports whether a dry run of a workload's Pod passes.
func admitsPod(ctx context.Context, cluster *live.Cluster, namespace string, template manifest.Map) bool {
	pod := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(template)}
	pod.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod.SetGenerateName("backflow-check-")
	options := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := cluster.Resource(podType(), namespace).Create(ctx, pod, options)
	return err == nil
}
