package policy

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	psa "k8s.io/pod-security-admission/api"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/podsecurity"
	"github.com/backflow-hub/backflow/internal/references"
)

// podSecurityCheck finds the workloads whose Pods a namespace would refuse if it enforced a level.
type podSecurityCheck struct {
	level    psa.Level
	standard podsecurity.Standard
}

func newPodSecurity(options PodSecurityOptions) (Check, error) {
	level, err := psa.ParseLevel(strings.ToLower(options.Level))
	if err != nil {
		return nil, fmt.Errorf("the level %q %w", options.Level, err)
	}
	text := strings.ToLower(cmp.Or(options.Version, psa.VersionLatest))
	if strings.HasPrefix(text, "1.") {
		text = "v" + text
	}
	version, err := psa.ParseVersion(text)
	if err != nil {
		return nil, fmt.Errorf("the version %q %w", options.Version, err)
	}
	standard, err := podsecurity.NewStandard(psa.LevelVersion{Level: level, Version: version})
	if err != nil {
		return nil, err
	}
	return podSecurityCheck{level: level, standard: standard}, nil
}

func (podSecurityCheck) Name() string { return CheckPodSecurity }

func (podSecurityCheck) AppliesTo(id manifest.ID) bool {
	_, isWorkload := references.PodTemplatePath(id)
	return isWorkload
}

func (c podSecurityCheck) Judge(_ context.Context, o *Object, _ Folder) (findings []Finding) {
	if c.level == psa.LevelPrivileged {
		return nil
	}
	if o.Sensitive {
		return valuesAreMasked()
	}
	path, _ := references.PodTemplatePath(o.ID)
	template := references.PodTemplate(o.ID, o.Written())
	if template["spec"] == nil {
		// A Rollout may take its template from a Deployment.
		if o.ID.Kind == "Rollout" {
			return nil
		}
		return []Finding{{Result: Unknown, Field: references.Join(path, "spec"), Message: "it has no Pod spec"}}
	}
	pod, err := podsecurity.ReadPod(template)
	if err != nil {
		message := fmt.Sprintf("its Pod spec cannot be read: %v", err)
		return []Finding{{Result: Unknown, Field: references.Join(path, "spec"), Message: message}}
	}
	for _, v := range c.standard.Violations(pod) {
		findings = append(findings, Finding{
			Result:  Fail,
			Rule:    v.Rule,
			Subject: v.Part,
			Field:   references.Join(path, v.Field),
			Message: "violates the " + string(c.level) + " level: " + v.Message,
		})
	}
	return findings
}
