package policy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/internal/references"
)

// referencesCheck finds the objects and keys that a workload, an Ingress or a binding names, and that do not exist. Its
// rules are named after the kind of what is missing.
type referencesCheck struct{}

// IsReferentKind reports whether the check reports missing objects of a kind. Checks also look up other kinds.
func IsReferentKind(kind schema.GroupKind) bool {
	return slices.Contains([]string{
		"ConfigMap", "Secret", "Service", "ServiceAccount",
		"Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io",
	}, kind.String())
}

func (referencesCheck) Name() string { return CheckReferences }

func (referencesCheck) AppliesTo(id manifest.ID) bool { return references.HasReferents(id) }

func (referencesCheck) Judge(_ context.Context, o *Object, folder Folder) (findings []Finding) {
	if o.Sensitive {
		return valuesAreMasked()
	}
	if mapAt(o.Written(), "metadata", "labels")["kubernetes.io/bootstrapping"] == "rbac-defaults" {
		// The API server's own bindings name the accounts of controllers that need not run.
		return nil
	}
	// The keys of an object follow it, so one lookup serves them all.
	var (
		last     *Object
		presence Presence
	)
	references.FindReferents(o.ID, o.Written(), func(at references.Path, referent references.Referent) {
		var finding Finding
		if referent.Key == "" {
			last, presence = lookUp(folder, o, referent.ID)
			finding = judgePresence(referent.ID, presence)
		} else if presence == Found && last != nil {
			finding = judgeKey(last, referent.Key)
		}
		if finding.Result == "" {
			return
		}
		finding.Rule, finding.Field = referent.ID.Kind, at.String()
		finding.Subject = referent.ID.Namespace + "/" + referent.ID.Name
		if referent.Key != "" {
			finding.Subject += "/" + referent.Key
		}
		findings = append(findings, finding)
	})
	return findings
}

// lookUp is Folder.Get, but also finds what a cluster has although no mirror writes it. The object is then nil.
func lookUp(folder Folder, referrer *Object, id manifest.ID) (*Object, Presence) {
	if isInEveryCluster(id) {
		return nil, Found
	}
	found, presence := folder.Get(id)
	switch {
	case presence != NotInFolder && presence != Undecided:
	case hasVariable(id.Name) || hasVariable(id.Namespace):
		return nil, Undecided
	case isLikelyBuiltIn(id), isMadeByController(folder, referrer, id):
		return nil, Found
	}
	return found, presence
}

// hasVariable reports whether Flux would replace a part of a name.
func hasVariable(name string) bool { return strings.Contains(name, "${") }

// judgePresence returns the zero finding if there is nothing to report.
func judgePresence(id manifest.ID, presence Presence) Finding {
	switch presence {
	case Absent, NotInFolder:
		return Finding{Result: Fail, Message: fmt.Sprintf("the %s does not exist", id)}
	case Undecided:
		return Finding{Result: Unknown, Message: fmt.Sprintf(
			"the %s is not among the objects that could be read, and it is not known whether the cluster has it", id)}
	}
	return Finding{}
}

// judgeKey returns the zero finding if a ConfigMap or a Secret has a key.
func judgeKey(o *Object, key string) Finding {
	isKnown := !hasVariable(key)
	for _, field := range []string{"data", "binaryData", "stringData"} {
		data, isMap := o.Written()[field].(manifest.Map)
		if _, has := data[key]; has {
			return Finding{}
		}
		isKnown = isKnown && (isMap || o.Written()[field] == nil)
	}
	switch {
	case isKeyOfController(o, key):
		return Finding{}
	case !isKnown:
		message := fmt.Sprintf("it is not known whether the %s has the key %s", o.ID, key)
		return Finding{Result: Unknown, Message: message}
	}
	return Finding{Result: Fail, Message: fmt.Sprintf("the %s has no key %s", o.ID, key)}
}
