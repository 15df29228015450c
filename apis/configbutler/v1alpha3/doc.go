// Package v1alpha3 holds the kinds of configbutler.ai/v1alpha3.
//
// +kubebuilder:object:generate=true
// +groupName=configbutler.ai
package v1alpha3

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Group and Version name this API.
const (
	Group   = "configbutler.ai"
	Version = "v1alpha3"
)

// AddToScheme registers every kind of this package.
func AddToScheme(s *runtime.Scheme) error {
	gv := schema.GroupVersion{Group: Group, Version: Version}
	s.AddKnownTypes(gv,
		&ClusterProvider{}, &ClusterProviderList{},
		&GitProvider{}, &GitProviderList{},
		&GitTarget{}, &GitTargetList{},
		&WatchRule{}, &WatchRuleList{},
		&ClusterWatchRule{}, &ClusterWatchRuleList{},
		&CommitRequest{}, &CommitRequestList{},
	)
	metav1.AddToGroupVersion(s, gv)
	return nil
}
