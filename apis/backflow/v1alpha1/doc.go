// Package v1alpha1 holds the kinds of backflow.dev/v1alpha1.
//
// +kubebuilder:object:generate=true
// +groupName=backflow.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Group and Version name this API.
const (
	Group   = "backflow.dev"
	Version = "v1alpha1"
)

// AddToScheme registers every kind of this package.
func AddToScheme(s *runtime.Scheme) error {
	gv := schema.GroupVersion{Group: Group, Version: Version}
	s.AddKnownTypes(gv,
		&ChangeAlert{}, &ChangeAlertList{},
		&ClusterGroup{}, &ClusterGroupList{},
		&ClusterImport{}, &ClusterImportList{},
		&ClusterRegistrationToken{}, &ClusterRegistrationTokenList{},
		&DriftCheck{}, &DriftCheckList{},
		&FleetMirror{}, &FleetMirrorList{},
		&FleetRestore{}, &FleetRestoreList{},
		&GitRestriction{}, &GitRestrictionList{},
		&PolicyCheck{}, &PolicyCheckList{},
	)
	metav1.AddToGroupVersion(s, gv)
	return nil
}
