package permission

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/types"
)

// rules allow what RBAC would. Each is "VERB NAMESPACE NAME" for GitTargets, where * is any.
type rules []string

func (r rules) ask(_ context.Context, _ authenticationv1.UserInfo, question Question) (bool, error) {
	return question.Resource == "gittargets" && slices.ContainsFunc(r, func(rule string) bool {
		parts := strings.Fields(rule)
		return parts[0] == question.Verb &&
			(parts[1] == "*" || parts[1] == question.Namespace) && (parts[2] == "*" || parts[2] == question.Name)
	}), nil
}

func describe(rights Rights) (lines []string) {
	for target := range rights.Targets {
		lines = append(lines, target.String())
	}
	for cluster, namespaces := range rights.Granted {
		lines = append(lines, fmt.Sprint(cluster, namespaces))
	}
	for _, grant := range rights.Incomplete {
		lines = append(lines, grant.Cluster+" is incomplete")
	}
	return lines
}

func TestWhatRulesLetAUserSee(t *testing.T) {
	inventory := Inventory{
		Targets: []types.NamespacedName{
			{Namespace: "fleet", Name: "east"}, {Namespace: "fleet", Name: "west"}, {Namespace: "pay", Name: "east"},
		},
		Grants: []Grant{
			{Namespace: "pay", Cluster: "east", Sources: []string{"pay", "shared"}},
			{Namespace: "shop", Cluster: "east", Sources: []string{"shared", "shop"}},
			{Namespace: "web", Cluster: "west", Incomplete: true},
		},
	}
	for name, test := range map[string]struct {
		rules rules
		want  []string
	}{
		"nothing":                  {nil, nil},
		"get everywhere":           {rules{"get * *", "list * *"}, []string{"fleet/east", "fleet/west", "pay/east"}},
		"get in a namespace":       {rules{"get fleet *"}, []string{"fleet/east", "fleet/west"}},
		"get by name":              {rules{"get fleet west"}, []string{"fleet/west"}},
		"get a name everywhere":    {rules{"get * east"}, []string{"fleet/east", "pay/east"}},
		"list with no grant":       {rules{"list fleet *"}, nil},
		"list with a grant":        {rules{"list pay *"}, []string{"east[pay shared]"}},
		"list only one name":       {rules{"list pay east"}, nil},
		"get gives no grant":       {rules{"get pay *"}, []string{"pay/east"}},
		"other verbs give nothing": {rules{"watch * *", "create * *"}, nil},
		"a team":                   {rules{"get pay *", "list pay *"}, []string{"pay/east", "east[pay shared]"}},
		"two teams":                {rules{"list pay *", "list shop *"}, []string{"east[pay shared shop]"}},
		"labels are not known":     {rules{"list web *"}, []string{"west is incomplete"}},
		"list everywhere":          {rules{"list * *"}, []string{"east[pay shared shop]", "west is incomplete"}},
	} {
		t.Run(name, func(t *testing.T) {
			rights, err := NewReviewer(test.rules.ask).Rights(t.Context(), authenticationv1.UserInfo{}, inventory)
			NewWithT(t).Expect(describe(rights), err).To(ConsistOf(test.want))
		})
	}
}
