package controllers

import (
	"testing"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/remote"
)

func TestTheDefaultCommitterFillsWhatAProviderLeavesOpen(t *testing.T) {
	builtIn := remote.Person{Name: "GitOps Reverser", Email: "noreply@configbutler.ai"}
	flag := remote.Person{Name: "Backflow", Email: "backflow@example.com"}
	own := remote.Person{Name: "Mirror", Email: "mirror@example.com"}
	onlyName := remote.Person{Name: own.Name, Email: builtIn.Email}
	for name, c := range map[string]struct {
		spec, hubDefault, want remote.Person
		former                 remote.Person
	}{
		"no flag":             {want: builtIn},
		"no committer":        {hubDefault: flag, want: flag, former: builtIn},
		"stored defaults":     {spec: builtIn, hubDefault: flag, want: flag, former: builtIn},
		"the provider's own":  {spec: own, hubDefault: flag, want: own},
		"its own and no flag": {spec: own, want: own},
		"only a name": {
			spec: onlyName, hubDefault: flag,
			want: remote.Person{Name: own.Name, Email: flag.Email}, former: onlyName,
		},
	} {
		got, former := committers(api.Committer(c.spec), c.hubDefault)
		if got != c.want || former != c.former {
			t.Errorf("%s: got %v, formerly %v; want %v, formerly %v", name, got, former, c.want, c.former)
		}
	}
}
