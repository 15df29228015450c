package view

import (
	"context"
	"errors"
	"fmt"

	openreports "github.com/openreports/reports-api/apis/openreports.io/v1alpha1"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/policy/openreport"
	"github.com/backflow-hub/backflow/internal/policy/report"
)

// ReadHubReports lists a hub's Reports with the user's own rights. It reads those of one GitTarget, or all if the key
// is zero. The Access is only for ReadFindings.
func ReadHubReports(ctx context.Context, hub client.Reader, target client.ObjectKey) (Access, error) {
	var list openreports.ReportList
	err := hub.List(ctx, &list, client.InNamespace(target.Namespace), client.MatchingLabels(openreport.Labels()))
	if apimeta.IsNoMatchError(err) {
		return Access{}, errors.New("the hub cluster lacks the CRD reports.openreports.io, which holds the findings")
	}
	if err != nil {
		return Access{}, fmt.Errorf("listing the hub's Reports: %w", err)
	}
	var access Access
	for i := range list.Items {
		if key := openreport.TargetOf(&list.Items[i]); target.Name == "" || key == target {
			found := openreport.Decode(&list.Items[i])
			access.Sources = append(access.Sources,
				Source{All: true, Target: key.String(), Cluster: found.Cluster, Reports: []report.Report{found}})
		}
	}
	return access, nil
}
