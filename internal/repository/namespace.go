package repository

import (
	"context"

	"github.com/backflow-hub/backflow/internal/rules"
)

// SoleNamespace returns the namespace of the documents that state none, if the target's rules name one namespace and
// nothing else. It is empty without a target. It needs no cluster but the hub.
func (r *Repository) SoleNamespace(ctx context.Context) (string, error) {
	if r.Target == nil || !r.isTargetPath() {
		return "", nil
	}
	in, err := r.Target.readRuleInputs(ctx)
	if err != nil {
		return "", err
	}
	return rules.SoleNamespace(in.watchRules, in.clusterRules), nil
}

// TargetCluster returns the name of the target's ClusterProvider, if the folder is the target's.
func (r *Repository) TargetCluster() string {
	if r.Target == nil || !r.isTargetPath() {
		return ""
	}
	return r.Target.GitTarget.Spec.ClusterProviderRef.Name
}
