package view

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/backflow-hub/backflow/internal/policy/report"
)

// maxFindingGroups is the most rules to count findings by, and the most authors.
const maxFindingGroups = 100

// findingCounter counts findings by state, cluster, rule and author.
type findingCounter struct {
	counts   FindingCounts
	clusters map[string]*FindingsOfCluster
	rules    map[ruleName]int
	// ruleClusters has the clusters that break each rule.
	ruleClusters map[ruleName]sets.Set[string]
	authors      map[string]int
}

type ruleName struct{ check, rule string }

func newFindingCounter() *findingCounter {
	return &findingCounter{
		clusters: map[string]*FindingsOfCluster{}, rules: map[ruleName]int{},
		ruleClusters: map[ruleName]sets.Set[string]{}, authors: map[string]int{},
	}
}

// addCluster notes that a cluster was checked.
func (c *findingCounter) addCluster(name string) *FindingsOfCluster {
	if c.clusters[name] == nil {
		c.clusters[name] = &FindingsOfCluster{Cluster: name}
	}
	return c.clusters[name]
}

func (c *findingCounter) addState(state report.State, count int) {
	switch state {
	case report.Failed:
		c.counts.Fail += count
	case report.Unknown:
		c.counts.Unknown += count
	case report.Excepted:
		c.counts.Excepted += count
	}
}

// addSelected counts findings that are in the query's state.
func (c *findingCounter) addSelected(cluster string, count report.Count) {
	c.addCluster(cluster).Count += count.Count
	name := ruleName{check: count.Check, rule: count.Rule}
	if c.ruleClusters[name] == nil {
		c.ruleClusters[name] = sets.New[string]()
	}
	c.rules[name] += count.Count
	c.ruleClusters[name].Insert(cluster)
}

func (c *findingCounter) byCluster() []FindingsOfCluster {
	counts := []FindingsOfCluster{}
	for cluster := range maps.Values(c.clusters) {
		counts = append(counts, *cluster)
	}
	slices.SortFunc(counts, func(a, b FindingsOfCluster) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), compareNames(a.Cluster, b.Cluster))
	})
	return counts
}

func (c *findingCounter) byRule() []FindingsOfRule {
	counts := []FindingsOfRule{}
	for name, count := range c.rules {
		counts = append(counts,
			FindingsOfRule{Check: name.check, Rule: name.rule, Count: count, Clusters: c.ruleClusters[name].Len()})
	}
	slices.SortFunc(counts, func(a, b FindingsOfRule) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Check, b.Check), cmp.Compare(a.Rule, b.Rule))
	})
	return counts[:min(len(counts), maxFindingGroups)]
}

func (c *findingCounter) byAuthor() []FindingsOfAuthor {
	counts := []FindingsOfAuthor{}
	for author, count := range c.authors {
		counts = append(counts, FindingsOfAuthor{Author: author, Count: count})
	}
	slices.SortFunc(counts, func(a, b FindingsOfAuthor) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Author, b.Author))
	})
	return counts[:min(len(counts), maxFindingGroups)]
}
