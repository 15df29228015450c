package restore

import (
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/objects"
	"github.com/backflow-hub/backflow/internal/references"
)

// checkClasses finds the classes that written objects name, and that neither the cluster nor the steps provide. The
// API server admits most such objects, which then never work.
func (f *findings) checkClasses(ctx context.Context, c *live.Comparison, steps []*Step) {
	verdicts := map[references.Class]verdict{}
	for _, s := range steps {
		if createsObject(s) {
			verdicts[references.Class{Kind: objects.KindOf(s.ID), Name: s.ID.Name}] = verdict{}
		}
	}
	ofVolumes := sync.OnceValue(func() []string { return classesOfVolumes(ctx, c.Cluster, steps) })
	for _, s := range steps {
		// What a sensitive object names is one of its values.
		if s.Action == Delete || s.Sensitive {
			continue
		}
		for _, class := range references.RequiredClasses(contentOf(s.Ours)) {
			v, known := verdicts[class]
			if !known {
				v = lookUpClass(ctx, c, class)
				// A claim can bind to a volume of its class without any StorageClass.
				if v.isProblem && class.Kind.Kind == "StorageClass" && slices.Contains(ofVolumes(), class.Name) {
					v = verdict{}
				}
				verdicts[class] = v
			}
			f.add(v, s.ID)
		}
	}
}

func lookUpClass(ctx context.Context, c *live.Comparison, class references.Class) verdict {
	typ, err := c.Types.ServedInAnyVersion(class.Kind.WithVersion("v1"))
	if typ != nil {
		_, err = c.Cluster.Metadata(typ, "").Get(ctx, class.Name, metav1.GetOptions{})
	}
	switch {
	case typ == nil && err == nil, apierrors.IsNotFound(err):
		return problem(CauseClass, fmt.Sprintf("the %s is neither in the cluster nor restored", class))
	case err != nil:
		return unchecked(CauseClass, fmt.Sprintf("there is no telling whether the cluster has the %s: %v", class, err))
	}
	return verdict{}
}

// classesOfVolumes returns the classes of the volumes that the steps create, and of those that can be listed.
func classesOfVolumes(ctx context.Context, cluster *live.Cluster, steps []*Step) (classes []string) {
	inCluster, _ := listVolumes(ctx, cluster)
	for _, volume := range inCluster {
		classes = append(classes, volume.Spec.StorageClassName)
	}
	for _, s := range steps {
		if isVolume(s.ID) && createsObject(s) {
			classes = append(classes, asVolume(contentOf(s.Ours)).Spec.StorageClassName)
		}
	}
	return classes
}
