package author

import (
	"fmt"
	"strings"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"

	"github.com/backflow-hub/backflow/engine/catalog"
)

// Policy is the least that an API server must send. For Secrets and the other
// sensitive types, each as group/resource, it sends no body.
func Policy(sensitive catalog.Names) (*auditv1.Policy, error) {
	hidden := []auditv1.GroupResources{{Resources: []string{"secrets"}}}
	for _, name := range sensitive {
		group, resource, ok := strings.Cut(name, "/")
		if !ok {
			return nil, fmt.Errorf("an audit policy needs the group of %q; write group/%s, or /%[2]s for the core group", name, name)
		}
		hidden = append(hidden, auditv1.GroupResources{Group: group, Resources: []string{resource, resource + "/*"}})
	}
	writes := []string{"create", "update", "patch", "delete", "deletecollection"}
	policy := &auditv1.Policy{
		OmitStages:        []auditv1.Stage{auditv1.StageRequestReceived, auditv1.StageResponseStarted},
		OmitManagedFields: true,
		Rules: []auditv1.PolicyRule{
			// What is frequent and nobody's intent, or holds a token.
			{Level: auditv1.LevelNone, Resources: []auditv1.GroupResources{
				{Resources: []string{"events", "*/status", "*/token", "*/binding", "*/exec", "*/attach", "*/portforward", "*/proxy"}},
				{Group: "apps", Resources: []string{"*/status"}},
				{Group: "autoscaling", Resources: []string{"*/status"}},
				{Group: "batch", Resources: []string{"*/status"}},
				{Group: "authentication.k8s.io"}, {Group: "authorization.k8s.io"},
				{Group: "coordination.k8s.io"}, {Group: "discovery.k8s.io"}, {Group: "events.k8s.io"},
			}},
			{Level: auditv1.LevelMetadata, Verbs: writes, Resources: hidden},
			// Only the response has the resourceVersion that a write made.
			{Level: auditv1.LevelRequestResponse, Verbs: writes},
			{Level: auditv1.LevelNone},
		},
	}
	policy.APIVersion, policy.Kind = auditv1.SchemeGroupVersion.String(), "Policy"
	return policy, nil
}
