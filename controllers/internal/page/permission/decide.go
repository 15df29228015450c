// Package permission decides what a user may see on the hub's page, from what Kubernetes lets them do.
//
// A user sees all of a GitTarget that they may get. A user who may list the GitTargets of a hub namespace also sees the
// source namespaces of that namespace's grants, in the other targets of the grants' clusters. A user sees a
// FleetRestore that they may get or list.
package permission

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
)

// Inventory is all that there is to see.
type Inventory struct {
	Targets []types.NamespacedName
	Grants  []Grant
}

// Question asks whether a user may do something. An empty namespace or name means all of them.
type Question struct {
	Verb, Group, Resource, Namespace, Name string
}

// Answers has true for what a user may do. What it lacks counts as denied.
type Answers map[Question]bool

// Rights are what one user may see.
type Rights struct {
	// Targets are those that the user sees all of.
	Targets sets.Set[types.NamespacedName]
	// Granted has the source namespaces that the user sees in the other targets of each cluster, sorted.
	Granted map[string][]string
	// Incomplete are the user's grants whose selectors cannot be applied yet.
	Incomplete []Grant
	// EveryTarget is true if the user may get any GitTarget that could exist.
	EveryTarget bool
	// These say which other kinds the user may list.
	ClusterProviders, ClusterGroups, FleetMirrors bool
}

func aboutTargets(verb, namespace, name string) Question {
	return Question{Verb: verb, Group: api.Group, Resource: "gittargets", Namespace: namespace, Name: name}
}

func listClusterProviders() Question {
	return Question{Verb: "list", Group: api.Group, Resource: "clusterproviders"}
}

func listFleetKind(resource string) Question {
	return Question{Verb: "list", Group: fleetapi.Group, Resource: resource}
}

// Decide returns the rights that some answers give.
func Decide(inventory Inventory, answers Answers) Rights {
	rights := Rights{
		Targets:          sets.New[types.NamespacedName](),
		Granted:          map[string][]string{},
		EveryTarget:      answers[aboutTargets("get", "", "")],
		ClusterProviders: answers[listClusterProviders()],
		ClusterGroups:    answers[listFleetKind("clustergroups")],
		FleetMirrors:     answers[listFleetKind("fleetmirrors")],
	}
	for _, target := range inventory.Targets {
		if answers.allow("get", target.Namespace, target.Name) {
			rights.Targets.Insert(target)
		}
	}
	for _, grant := range inventory.Grants {
		if rights.EveryTarget || !answers.allow("list", grant.Namespace, "") {
			continue
		}
		if grant.Incomplete {
			rights.Incomplete = append(rights.Incomplete, grant)
		}
		if len(grant.Sources) > 0 {
			rights.Granted[grant.Cluster] = append(rights.Granted[grant.Cluster], grant.Sources...)
		}
	}
	for cluster, namespaces := range rights.Granted {
		slices.Sort(namespaces)
		rights.Granted[cluster] = slices.Compact(namespaces)
	}
	return rights
}

// allow reports whether a verb is allowed on the GitTargets of all namespaces, on those of one, or on one target.
func (a Answers) allow(verb, namespace, name string) bool {
	return a[aboutTargets(verb, "", "")] || a[aboutTargets(verb, namespace, "")] ||
		a[aboutTargets(verb, namespace, name)]
}

// scope is how much a question is about. The wider ones are asked first, since one yes settles many narrower ones.
type scope int

const (
	wholeCluster scope = iota
	oneNamespace
	oneObject
	scopes
)

// questionsOf returns the questions of a scope that the answers to the wider ones leave open, each once.
func questionsOf(width scope, inventory Inventory, answers Answers) []Question {
	if width == wholeCluster {
		return []Question{
			aboutTargets("get", "", ""), aboutTargets("list", "", ""),
			listClusterProviders(), listFleetKind("clustergroups"), listFleetKind("fleetmirrors"),
		}
	}
	if answers[aboutTargets("get", "", "")] {
		return nil
	}
	var questions []Question
	seen := sets.New[Question]()
	add := func(question Question) {
		if !seen.Has(question) && !answers.allow(question.Verb, question.Namespace, "") {
			seen.Insert(question)
			questions = append(questions, question)
		}
	}
	if width == oneObject {
		for _, target := range inventory.Targets {
			add(aboutTargets("get", target.Namespace, target.Name))
		}
		return questions
	}
	for _, target := range inventory.Targets {
		add(aboutTargets("get", target.Namespace, ""))
	}
	for _, grant := range inventory.Grants {
		add(aboutTargets("list", grant.Namespace, ""))
	}
	return questions
}
