// Package reports stores the findings of PolicyChecks as OpenReports Report objects, and reads them back for the page.
//
// A PolicyCheck owns one Report for each of its targets. The Report CRD belongs to OpenReports, so it may be installed
// late or never. That is why the Store has a watch of its own, and not one in the manager's cache.
package reports

// +kubebuilder:rbac:groups=openreports.io,resources=reports,verbs=get;list;watch;create;update;delete
