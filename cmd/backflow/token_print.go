package main

import (
	"cmp"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/internal/escape"
)

// printInstructions leaves the token out, because stderr often ends in a log.
func (c *tokenCreateCommand) printInstructions(name string, spec fleetapi.ClusterRegistrationTokenSpec) {
	if spec.AllowedNamespaces == nil && len(spec.Grants) == 0 {
		notef("Warning: with no --allow-namespace, no GitTarget may use the cluster until you edit its provider.")
	}
	if spec.MaxUses == 1 {
		notef("The token registers one cluster within %s.", spec.TTL.Duration)
	} else {
		notef("The token registers up to %d clusters within %s. Give each a name of its own.",
			spec.MaxUses, spec.TTL.Duration)
	}
	notef("With the token in the variable TOKEN, run this against the cluster:")
	notef("")
	notef(`  helm install backflow-agent charts/backflow-agent -n backflow-agent --create-namespace \`)
	notef(`    --set-string name=%s --set-literal hub.url=%s \`, name, escape.Shell(cmp.Or(c.hubURL, "https://HUB")))
	notef(`    --set-literal image.repository=%s \`, escape.Shell(cmp.Or(c.image, "REGISTRY/backflow")))
	if c.allResources {
		notef(`    --set allResources=true \`)
	}
	if c.allowRestore {
		notef(`    --set allowRestore=true \`)
	}
	notef(`    --set-string token="$TOKEN"`)
	notef("")
	if c.hubURL == "" {
		notef("Replace https://HUB with the address of the hub's listener for agents.")
	}
	if c.image == "" {
		notef("Replace REGISTRY/backflow with the repository that has Backflow's image.")
	}
	notef("If a private CA signed the hub's certificate, add --set-file hub.ca=ca.crt.")
}
