// Package controllers has a reconciler for each kind. They authorize, turn specs
// into plain values for the engine, and turn its state into conditions. None of
// them touches a mirrored object, or waits for a source or a remote.
package controllers

// +kubebuilder:rbac:groups=configbutler.ai,resources=clusterproviders;gitproviders;gittargets;watchrules;clusterwatchrules;commitrequests,verbs=get;list;watch
// +kubebuilder:rbac:groups=configbutler.ai,resources=clusterproviders/status;gitproviders/status;gittargets/status;watchrules/status;clusterwatchrules/status;commitrequests/status,verbs=update
// +kubebuilder:rbac:groups=configbutler.ai,resources=gittargets;watchrules;clusterwatchrules,verbs=create;update;delete
// +kubebuilder:rbac:groups=backflow.dev,resources=clustergroups;driftchecks;fleetmirrors,verbs=get;list;watch
// +kubebuilder:rbac:groups=backflow.dev,resources=clustergroups/status;driftchecks/status;fleetmirrors/status,verbs=update
// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=backflow-system,resources=leases,verbs=list;watch;create;patch;delete
// +kubebuilder:rbac:groups="",resources=namespaces;configmaps,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups="",namespace=backflow-system,resources=configmaps,verbs=create;patch
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
