package main

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestTheOracleFindsEachWayInWhichAStandbyDiffers(t *testing.T) {
	type objects = map[string]unstructured.Unstructured
	with := func(serial, value string) unstructured.Unstructured {
		object := unstructured.Unstructured{Object: map[string]any{"data": map[string]any{"value": value}}}
		object.SetLabels(map[string]string{"serial": serial})
		return object
	}
	primary := objects{"same": with("1", "a"), "old": with("3", "a"), "edited": with("4", "a"), "lost": with("5", "a")}
	standby := objects{"same": with("1", "a"), "old": with("2", "a"), "edited": with("4", "b"), "kept": with("6", "a")}
	g := NewWithT(t)
	g.Expect(compareWithStandby("Widget", primary, primary)).To(BeEmpty())
	g.Expect(compareWithStandby("Widget", primary, standby)).To(ConsistOf(
		MatchError(ContainSubstring("old differs, with serial 2 on the standby and 3")),
		MatchError(ContainSubstring("edited differs")),
		MatchError(ContainSubstring("lacks the Widget lost")),
		MatchError(ContainSubstring("has the Widget kept"))))
}
