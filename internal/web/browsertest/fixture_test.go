//go:build interop

package browsertest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/historytest"
	"github.com/backflow-hub/backflow/internal/view"
)

// hostile is markup that would run a script and fetch a picture, then a direction character and a terminal's escape.
const hostile = `</title></option>"'><img src=/hostile onerror=window.hacked=1><script>window.hacked=1</script>` +
	"\u202egnp.exe\x1b[31m"

// workload is a Deployment as one cluster has it.
type workload struct {
	cluster, namespace, name  string
	release, replicas, memory int
}

func (w *workload) object() historytest.Object {
	const body = `  labels:
    app: %[1]s
spec:
  replicas: %[3]d
  selector:
    matchLabels:
      app: %[1]s
  template:
    metadata:
      labels:
        app: %[1]s
    spec:
      containers:
      - name: %[1]s
        image: registry.example.com/%[1]s:1.%[2]d
        ports:
        - containerPort: 8080
        resources:
          limits:
            memory: %[4]dMi
`
	return historytest.NewObject("apps/v1", "Deployment", w.namespace, w.name,
		fmt.Sprintf(body, w.name, w.release, w.replicas, w.memory))
}

// busyDay returns a day of rollouts and scaling on four clusters, which ends with an incident just before now.
func busyDay(now time.Time) []historytest.Commit {
	const flux = "flux"
	var commits []historytest.Commit
	add := func(age time.Duration, cluster, author, tool string, objects ...historytest.Object) {
		commit := historytest.Mirror(cluster, author, objects...)
		commit.Time, commit.Tool = now.Add(-age), tool
		if author == flux {
			commit.Author = "system:serviceaccount:flux-system:kustomize-controller"
		}
		commits = append(commits, commit)
	}
	flags := func(checkout string) historytest.Object {
		return historytest.NewObject("v1", "ConfigMap", "shop", "features", "data:\n  new-checkout: \""+checkout+"\"\n")
	}

	release := func(version, status string) historytest.Object {
		return historytest.NewObject("backflow.dev/v1alpha1", "HelmRelease", "search", "indexer", fmt.Sprintf(
			"spec: {chart: indexer, version: %s, appVersion: '1.4', revision: 3, status: %s}\n", version, status))
	}

	var workloads []*workload
	for i, cluster := range []string{"prod-eu", "prod-us", "prod-asia", "staging"} {
		objects := []historytest.Object{flags("false"), historytest.Secret("payments", "db", historytest.OldPassword)}
		objects = append(objects, release("2.0.1", "deployed"))
		for _, name := range []string{"shop/api", "shop/web", "payments/ledger", "search/indexer"} {
			w := &workload{cluster: cluster, release: 4, replicas: 3, memory: 256}
			w.namespace, w.name, _ = strings.Cut(name, "/")
			workloads, objects = append(workloads, w), append(objects, w.object())
		}
		add(24*time.Hour-time.Duration(i)*20*time.Minute, cluster, flux, "kustomize-controller", objects...)
	}

	add(22*time.Hour+30*time.Minute, "staging", "dave", "helm", release("2.1.0", "failed"))

	random := rand.New(rand.NewPCG(1, 2))
	for age := 22 * time.Hour; age > 20*time.Minute; {
		w := workloads[random.IntN(len(workloads))]
		switch random.IntN(4) {
		case 0:
			w.release++
			add(age, w.cluster, flux, "kustomize-controller", w.object())
		case 1:
			w.memory += 64
			add(age, w.cluster, []string{"alice", "bob", "carol"}[random.IntN(3)], "kubectl-edit", w.object())
		default:
			w.replicas = 2 + (w.replicas+random.IntN(3))%6
			add(age, w.cluster, historytest.Controller, "kube-controller-manager", w.object())
		}
		// Some hours are busier than others.
		pause := []int{200, 420, 900, 1100, 500, 160}[int(age.Hours())/2%6]
		age -= time.Duration(10+random.IntN(pause)) * time.Second
	}

	shop, ledger := workloads[0], workloads[6]
	ledger.release++
	add(17*time.Minute+12*time.Second, "prod-us", "dave", "helm", ledger.object())
	add(14*time.Minute+40*time.Second, "staging", "carol", "kubectl", flags("").Deleted())
	add(11*time.Minute+5*time.Second, "prod-eu", "carol", "kubectl-patch",
		historytest.Secret("payments", "db", historytest.NewPassword))
	add(8*time.Minute+31*time.Second, "prod-eu", "dave", "kubectl-create", historytest.ClusterRole("on-call"))
	shop.release++
	add(6*time.Minute+18*time.Second, "prod-eu", "bob", "kubectl-set", shop.object())
	shop.replicas = 12
	add(4*time.Minute+2*time.Second, "prod-eu", "alice", "kubectl-scale", shop.object())
	add(time.Minute+47*time.Second, "prod-eu", "alice", "kubectl-edit", flags("true"))
	return commits
}

// hostileCommits put hostile text, and text too long for any screen, wherever a cluster or a commit can.
func hostileCommits() []historytest.Commit {
	long := strings.Repeat("w", 200)
	commit := func(cluster, value string) historytest.Commit {
		object := historytest.NewObject("rbac.authorization.k8s.io/v1", "Role", "shop", hostile+long,
			fmt.Sprintf("rules:\n- verbs: [%q]\n  # <b>\u202e%s\n", value, long))
		return historytest.Commit{
			// Git allows no angle bracket in a name.
			Author: "eve\u202e\"&amp;x" + long, Cluster: cluster, Tool: "<script>window.hacked=1</script>",
			Message: hostile + long, Files: historytest.Files{"clusters/" + cluster + "/role.yaml": object.YAML},
		}
	}
	return []historytest.Commit{commit("east", "get"), commit("west", "list"), commit("east", hostile)}
}

func troubledFleet() view.Fleet {
	now := time.Now()
	cluster := func(name, env string, lag int64) *view.Cluster {
		return &view.Cluster{
			Name: name, Labels: map[string]string{"env": env}, Version: "v1.37.2", Ready: true, LagSeconds: &lag,
			Targets: view.ReadyCount{Ready: 2, Total: 2}, LastPushTime: now.Add(-time.Duration(lag+90) * time.Second),
		}
	}
	broken, drifted := cluster("prod-asia", "prod", 1260), cluster("prod-eu", "prod", 2)
	broken.Ready, broken.Targets.Ready = false, 1
	broken.Problems = []view.Problem{{
		Kind: "GitTarget", Name: "fleet/prod-asia", Reason: "PushFailed", Message: "the Git host refused the push",
	}}
	drifted.Drift, drifted.OpenPullRequests = &view.Drift{Changed: 2, Extra: 1, Time: now}, 1
	checked := cluster("prod-us", "prod", 0)
	checked.Drift = &view.Drift{Time: now.Add(-4 * time.Minute)}
	return view.Fleet{
		Clusters: []*view.Cluster{broken, drifted, checked, cluster("staging", "staging", 0)},
		Restores: []view.FleetRestore{{
			Name: "warm", Mode: "Apply", Branch: "main", Path: "clusters/prod-eu", DelaySeconds: 1800,
			Problem:  &view.Problem{Reason: "RestoreFailed", Message: "1 of 2 clusters is not ready"},
			Clusters: view.ReadyCount{Ready: 1, Total: 2},
			Standbys: []view.Standby{
				{
					Cluster: "standby-us", Reason: "RestoreFailed", Commit: "4dc3985f0e", LagSeconds: 420,
					Failure: "PersistentVolumeClaim shop/data: the cluster has no StorageClass fast",
				},
				{Cluster: "standby-eu", Ready: true, Commit: "91be07a2c4"},
			},
		}},
		PullRequests: []*view.PullRequest{{
			PullRequest: api.PullRequest{
				Number: 128, URL: "https://git.example.com/ops/fleet/pull/128", Author: "bob",
				State: api.PullRequestOpen,
			},
			Clusters: []string{"prod-eu"},
		}},
		Unrecorded: []view.Unrecorded{{Cluster: "prod-eu", Target: "fleet/prod-eu", Unrecorded: api.Unrecorded{
			Count: 3, Sample: []api.UnrecordedEdit{{
				Object: "Deployment shop/api", Field: "spec.replicas", User: "carol", Reason: "Conflict",
				Message: "Git has changed the same field",
			}},
		}}},
	}
}
