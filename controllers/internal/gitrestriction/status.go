package gitrestriction

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/restriction"
)

// newReport sets a restriction's status. One that refuses something is still Ready, because that is its job.
func newReport(
	obj *fleetapi.GitRestriction,
	namespaces []metav1.PartialObjectMetadata,
	refused []refusedObject,
) *status.Report {
	report := status.NewReport(obj, "the restriction is in force")
	if err := restriction.CheckSpec(obj.Spec); err != nil {
		report.Add(status.Stalled(api.InvalidConfigReason, "%v", err))
	}

	obj.Status.Namespaces = 0
	for i := range namespaces {
		if applies, _ := restriction.Applies(obj.Spec, namespaces[i].Name, namespaces[i].Labels); applies {
			obj.Status.Namespaces++
		}
	}
	if obj.Status.Namespaces == 0 {
		report.SetDefaultReady(status.True(fleetapi.NoMatchingNamespacesReason,
			"spec.namespaces matches no namespace yet; to match all, use selector: {}"))
	}

	var names []string
	obj.Status.Refused = 0
	for _, object := range refused {
		if object.restriction == obj.Name {
			obj.Status.Refused++
			names = append(names, object.kind+" "+object.key.String())
		}
	}
	slices.Sort(names)
	obj.Status.RefusedSample = status.Sample(names)
	return report
}
