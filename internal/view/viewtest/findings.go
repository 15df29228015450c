package viewtest

import (
	"slices"
	"testing"
	"time"

	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/report"
	"github.com/backflow-hub/backflow/internal/policy/scan"
	"github.com/backflow-hub/backflow/internal/view"
)

// Checked returns an Access from Hub with the reports that a PolicyCheck named rules would have now. It forbids the tag
// latest, and checks references and the baseline of Pod Security. A document that states no namespace is in shop.
func Checked(t testing.TB, access view.Access, exceptions ...policy.Exception) view.Access {
	t.Helper()
	Sync(t, access)
	scanner := scan.New(Checks(t), scan.Limits{})
	access.Sources = slices.Clone(access.Sources)
	for i := range access.Sources {
		source := &access.Sources[i]
		clone, release, err := source.Branch.Clone()
		check(t, err)
		folder := scanner.Folder(scan.Options{
			Path: source.Folder.Path, Namespace: "shop", Mirrored: []string{"secrets"},
		})
		check(t, folder.Scan(t.Context(), clone, clone.Tip))
		_, err = folder.Blame(t.Context(), clone, 0)
		release()
		check(t, err)
		found := report.FromScan(folder.Result(), source.Cluster, exceptions, time.Now())
		found.PolicyCheck = "rules"
		source.Reports = []report.Report{found}
	}
	return access
}

// Checks returns those that Checked runs.
func Checks(t testing.TB) policy.Checks {
	t.Helper()
	checks, err := policy.New(policy.Options{
		PodSecurity: &policy.PodSecurityOptions{Level: "baseline"},
		Images:      &policy.ImageOptions{ForbidLatest: true},
		References:  true,
	})
	check(t, err)
	return checks
}

// BrokenRules returns commits to the clusters east, west and north. They leave three failures:
//
//	2  bob gives shop/api on east the tag latest
//	4  carol deletes the Secret that pay/ledger on east needs
//	5  bob puts shop/api on west on the host's network
//
// The commit 3 scales shop/api on east, and north breaks no rule.
func BrokenRules() []historytest.Commit {
	api := func(tag string, replicas int) historytest.Object {
		return historytest.Deployment("shop", "api", "example.com/api:"+tag, replicas)
	}
	ledger, onHost := historytest.Deployment("pay", "ledger", "example.com/ledger:2", 1), api("1.0", 1)
	ledger.YAML += "        envFrom:\n        - secretRef: {name: db}\n"
	onHost.YAML += "      hostNetwork: true\n"
	secret := historytest.Secret("pay", "db", historytest.OldPassword)
	return []historytest.Commit{
		historytest.Mirror("east", "alice", api("1.0", 1), ledger, secret),
		historytest.Mirror("north", "alice", api("1.0", 1)),
		historytest.Mirror("east", "bob", api("latest", 1), historytest.ConfigMap("shop", "flags", "on")),
		historytest.Mirror("east", "dave", api("latest", 5)),
		historytest.Mirror("east", "carol", secret.Deleted()),
		historytest.Mirror("west", "bob", onHost),
	}
}
