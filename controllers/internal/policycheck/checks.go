package policycheck

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetapi "github.com/backflow-hub/backflow/apis/backflow/v1alpha1"
	"github.com/backflow-hub/backflow/controllers/internal/shared/secrets"
	"github.com/backflow-hub/backflow/controllers/internal/shared/status"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/credentials"
	"github.com/backflow-hub/backflow/internal/policy"
	"github.com/backflow-hub/backflow/internal/policy/scan"
)

// checkSpec is one type of check that a PolicyCheck asks for.
type checkSpec struct {
	// options set only this check.
	options policy.Options
	// problem is zero unless the check cannot run.
	problem status.Finding
}

// checkSpecs are by the name of the check.
type checkSpecs map[string]checkSpec

// readChecks reads the ConfigMaps that a PolicyCheck refers to, and returns the result of decideChecks.
func (r *Reconciler) readChecks(ctx context.Context, check *fleetapi.PolicyCheck) (checkSpecs, error) {
	configMaps := map[string]credentials.Values{}
	for _, name := range configMapNames(check) {
		data, err := r.Secrets.Get(ctx, secrets.ConfigMap, types.NamespacedName{Namespace: check.Namespace, Name: name})
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil {
			configMaps[name] = data.Values
		}
	}
	return decideChecks(check.Spec.Checks, configMaps), nil
}

func configMapNames(check *fleetapi.PolicyCheck) (names []string) {
	for _, entry := range check.Spec.Checks {
		if entry.PolicyRef != nil {
			names = append(names, entry.PolicyRef.Name)
		}
	}
	return names
}

// decideChecks takes the ConfigMaps that exist, by name. The policies of all references are one check, so that a
// binding or a param may be in another ConfigMap than its policy.
func decideChecks(entries []fleetapi.Check, configMaps map[string]credentials.Values) checkSpecs {
	specs := checkSpecs{}
	set := func(name string, options policy.Options) { specs[name] = checkSpec{options: options} }
	for _, entry := range entries {
		switch {
		case entry.PodSecurity != nil:
			standard := policy.PodSecurityOptions(*entry.PodSecurity)
			set(policy.CheckPodSecurity, policy.Options{PodSecurity: &standard})
		case entry.References != nil:
			set(policy.CheckReferences, policy.Options{References: true})
		case entry.Images != nil:
			set(policy.CheckImages, policy.Options{Images: new(policy.ImageOptions(*entry.Images))})
		case entry.Upgrade != nil:
			set(policy.CheckUpgrade, policy.Options{UpgradeTo: entry.Upgrade.To})
		case entry.PolicyRef != nil:
			specs[policy.CheckPolicyRef] = specs[policy.CheckPolicyRef].withPolicies(*entry.PolicyRef, configMaps)
		}
	}
	return specs
}

// withPolicies adds the files that a reference names, unless the check has them already.
func (s checkSpec) withPolicies(ref fleetapi.PolicyReference, configMaps map[string]credentials.Values) checkSpec {
	values, exists := configMaps[ref.Name]
	_, hasKey := values[ref.Key]
	switch {
	case !exists:
		s.problem = status.Stalled(fleetapi.PolicyNotFoundReason,
			"policyRef: the ConfigMap %s does not exist; create it", ref.Name)
	case ref.Key != "" && !hasKey:
		s.problem = status.Stalled(fleetapi.PolicyNotFoundReason,
			"policyRef: the ConfigMap %s has no key %s in its data", ref.Name, ref.Key)
	case len(values) == 0:
		s.problem = status.Stalled(fleetapi.PolicyNotFoundReason,
			"policyRef: the ConfigMap %s has no data; put ValidatingAdmissionPolicies there", ref.Name)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		file := policy.File{Name: fmt.Sprintf("%s in the ConfigMap %s", key, ref.Name), Text: string(values[key])}
		if (ref.Key == "" || ref.Key == key) && !slices.Contains(s.options.Policies, file) {
			s.options.Policies = append(s.options.Policies, file)
		}
	}
	return s
}

// compiledChecks are ready to run. They do not change.
type compiledChecks struct {
	// names are those of all checks that were asked for, sorted.
	names []string
	// problems say by its name why a check cannot run. The others run all the same.
	problems map[string]status.Finding
	all      policy.Checks
	scanner  *scan.Scanner
	turns    *checkTurns
}

// firstProblem is zero if every check can run, or if the checks are nil.
func (c *compiledChecks) firstProblem() status.Finding {
	if c == nil || len(c.problems) == 0 {
		return status.Finding{}
	}
	return c.problems[slices.Min(slices.Collect(maps.Keys(c.problems)))]
}

// unmatchedNotes describes the policies and rules that judge no object of a folder.
func (c *compiledChecks) unmatchedNotes(folder *scan.Folder) []string {
	return c.all.UnmatchedNotes(func(yield func(manifest.ID) bool) {
		for id := range folder.Places() {
			if !yield(id) {
				return
			}
		}
	})
}

// compile may take long, because policies are programs.
func (specs checkSpecs) compile(turns *checkTurns, sensitive catalog.Names) *compiledChecks {
	compiled := &compiledChecks{
		names: slices.Sorted(maps.Keys(specs)), problems: map[string]status.Finding{}, turns: turns,
	}
	for _, name := range compiled.names {
		if problem := specs[name].problem; problem != (status.Finding{}) {
			compiled.problems[name] = problem
			continue
		}
		options := specs[name].options
		options.Sensitive = sensitive
		checks, err := policy.New(options)
		if err != nil {
			compiled.problems[name] = status.Stalled(fleetapi.InvalidCheckReason, "%v", err)
		}
		compiled.all = append(compiled.all, checks...)
	}
	compiled.scanner = scan.New(compiled.all, scan.Limits{Workers: coresPerTurn, Pause: turns.pause})
	return compiled
}
