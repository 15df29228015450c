package e2e

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestASlowListHoldsUpNoOtherNamespace(t *testing.T) {
	s := newScenario(t)
	// The proxy holds back each list of a namespace whose name has "slow", after the server has answered it.
	arrived, release := make(chan struct{}, 10), make(chan struct{})
	defer close(release)
	s.throughProxy(func(*http.Request) {}, func(r *http.Response) {
		if strings.Contains(r.Request.URL.Path, s.ns+"-slow") && r.Request.URL.Query().Get("watch") == "" {
			arrived <- struct{}{}
			<-release
		}
	})
	s.put("ClusterProvider", "$ns", "kubeConfig: {secretRef: {name: $ns}}, allowedNamespaces: {names: [$ns]}",
		"allowSourceNamespaceOverride: true")
	s.set("a", "first")
	s.mirror("clusterProviderRef: {name: $ns}, allowedSourceNamespaces: {names: [$ns, $ns-b, $ns-c]}", everyConfigMap)

	// The fourth namespace starts one stream for the whole cluster, and the fifth joins it.
	for _, name := range []string{"slow-4", "slow-5"} {
		slow := s.configMap("a", "listed")
		slow.Namespace += "-" + name
		s.namespace(s.source, slow.Namespace, "")
		s.upsert(s.source, slow)
		s.target(name, "clusterProviderRef: {name: $ns}, allowedSourceNamespaces: {names: ["+slow.Namespace+"]}")
		s.rule(name, everyConfigMap)
		s.Eventually(arrived).Should(Receive())

		slow.Data["value"] = "changed"
		s.upsert(s.source, slow)
		s.set("a", name)
		s.awaitValue("a", name)

		release <- struct{}{}
		s.awaitFile(name+"/"+slow.Namespace+"/configmaps/a.yaml", "value: changed\n")
		s.awaitReady("WatchRule", name)
	}
}
