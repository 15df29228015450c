package policycheck

import (
	"time"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/internal/policy"
)

// parseExceptions returns a finding for what the CRD's schema cannot refuse, such as 30 February.
func parseExceptions(specs []fleetapi.PolicyException) (all policy.Exceptions, _ error) {
	for i, spec := range specs {
		expires, err := policy.ParseExpiry(spec.Expires)
		if err != nil {
			return nil, status.Stalled(api.InvalidConfigReason, "correct spec.exceptions[%d].%v", i, err)
		}
		all = append(all, policy.Exception{
			Check: spec.Check, Rule: spec.Rule, Cluster: spec.Cluster, Kind: spec.Kind, Namespace: spec.Namespace,
			Name: spec.Name, Reason: spec.Reason, Expires: expires,
		})
	}
	if err := all.Validate(); err != nil {
		return nil, status.Stalled(api.InvalidConfigReason, "correct spec.%v", err)
	}
	return all, nil
}

func countExpired(all policy.Exceptions, now time.Time) (expired int32) {
	for _, exception := range all {
		if !now.Before(exception.Expires) {
			expired++
		}
	}
	return expired
}
