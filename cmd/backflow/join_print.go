package main

import (
	"fmt"
	"io"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/join"
	"github.com/backflow-hub/backflow/providers/token"
)

func (c *joinCommand) printPlan(plan *join.Plan) error {
	if plan.RemovesRestoreAccount() {
		notef("This would also delete the restore account %s and its Secret, if they exist.",
			plan.Desired.RestoreAccount())
	}
	if err := printManifests(c.out.writer, "the source", plan.SourceObjects()); err != nil {
		return err
	}
	return printManifests(c.out.writer, "the hub", plan.HubObjects())
}

func printManifests(out io.Writer, cluster string, objects []client.Object) error {
	for _, object := range objects {
		text, err := yaml.Marshal(object)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(out, "---\n# On %s\n%s", cluster, text)
	}
	return nil
}

func (c *joinCommand) printAccount(joined *join.Membership) {
	types := "the types served today, except Secrets"
	if joined.AllResources() {
		types = "every type, Secrets too"
	}
	c.out.linef(plain, "Source: the ServiceAccount %s/%s may list and watch %s.",
		token.AccountNamespace, joined.Account, types)
}

func (c *joinCommand) printProvider(joined *join.Membership) {
	c.out.linef(plain, "Hub: the ClusterProvider %s uses the Secret %s/%s.",
		joined.Provider.Name, joined.Secret.Namespace, joined.Secret.Name)
	sentences := join.DescribeAccess(joined.Provider.Spec)
	for _, sentence := range sentences {
		c.out.linef(plain, "Access: %s", escape.Line(sentence))
	}
	if len(sentences) == 0 {
		c.out.linef(plain, "No namespace may use it yet; join again with --allow-namespace.")
	}
	if c.everything && joined.Provider.Spec.AllowSourceNamespaceOverride {
		c.out.linef(plain, `To mirror it all, give a target allowedSourceNamespaces: {selector: {}},`)
		c.out.linef(plain, `and its rule sourceNamespace: "*". For Secrets, the target also needs encryption.`)
	}
}

func (c *joinCommand) printRestore(plan *join.Plan) {
	switch {
	case plan.MakesRestoreAccount():
		c.out.linef(plain, "Restore: the ServiceAccount %s/%s may write every type, if the hub has --allow-restore.",
			token.AccountNamespace, plan.Desired.RestoreAccount())
	case plan.RemovesRestoreAccount():
		c.out.linef(plain, "Restore: the hub has no account that may write to the cluster.")
	}
}

func (c *joinCommand) printReady(name string, ready join.Ready) {
	c.out.linef(plain, "%s is ready (Kubernetes %s).", name, escape.Line(ready.KubernetesVersion))
	if ready.LongestOutage < token.SurvivedOutage {
		c.out.linef(plain, "Its API server limits the lifetime of tokens: after a hub outage of over %s, join again.",
			ready.LongestOutage.Round(time.Minute))
	}
}
