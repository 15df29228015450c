package manifest

import (
	"errors"
	"testing"

	"github.com/backflow-hub/backflow/engine/catalog"
)

func TestAnEditOfABuiltInAccountShowsWithoutManagedFields(t *testing.T) {
	const account = "metadata: {name: default, namespace: yard}\n"
	for live, want := range map[string]Origin{
		account + "automountServiceAccountToken: false":                                Authored,
		account + "imagePullSecrets: [{name: registry}]":                               Authored,
		account + "secrets: [{name: mine}]":                                            Authored,
		account + "secrets: [{name: default-token-vault}]":                             Authored,
		"metadata: {name: default, namespace: yard, labels: {team: pay}}":              Authored,
		"metadata: {name: job-controller, namespace: kube-system, labels: {a: b}}":     Authored,
		"metadata: {name: default, annotations: {eks.amazonaws.com/role-arn: reader}}": Authored,

		account: Generated,
		account + "secrets: [{name: default-token-x7k2p}]":                             Generated,
		account + "imagePullSecrets: [{name: default-dockercfg-x7k2p}]":                Generated,
		"metadata: {name: default, uid: u, annotations: {kcp.io/cluster: 2x7k9q4mzp}}": Generated,
	} {
		if got := object(t, "/ServiceAccount", live).Origin; got != want {
			t.Errorf("%s: got %d, want %d", live, got, want)
		}
	}
}

func TestFieldsOfUnknownOriginAreCleanedAlikeBeforeAndAfterAFirstApply(t *testing.T) {
	applied := func(metadata, unknown string) string {
		return `metadata: {name: a, ` + metadata + `managedFields: [
  {manager: kubectl, fieldsV1: {"f:metadata": {"f:labels": {}}}},
  {manager: before-first-apply, fieldsV1: ` + unknown + "}]}\n"
	}
	const (
		service       = `spec: {clusterIP: 10.0.0.1, clusterIPs: [10.0.0.1], ipFamilies: [IPv4]}`
		serviceFields = `{"f:spec": {"f:clusterIP": {}, "f:clusterIPs": {}, "f:ipFamilies": {}}}`
		secrets       = `secrets: [{name: mine}, {name: a-token-x7k2p}]`
		secretsFields = `{"f:secrets": {'k:{"name":"mine"}': {}, 'k:{"name":"a-token-x7k2p"}': {}}}`
		finalized     = `metadata: {name: a, finalizers: [x.io/f]}`
	)
	testCleaning(t, []cleaning{
		{"an address, before", "/Service", named + service, named + `spec: {ipFamilies: [IPv4]}`},
		{"an address, after", "/Service", applied("", serviceFields) + service, named + `spec: {ipFamilies: [IPv4]}`},
		{"a token, before", "/ServiceAccount", named + secrets, named + `secrets: [{name: mine}]`},
		{"a token, after", "/ServiceAccount", applied("", secretsFields) + secrets, named + `secrets: [{name: mine}]`},
		{"a token that a person listed", "/ServiceAccount", ownedBy("helm", secretsFields) + secrets, named + secrets},
		{"a finalizer, before", "x.io/Gadget", finalized, finalized},
		{"a finalizer, after", "x.io/Gadget",
			applied("finalizers: [x.io/f], ", `{"f:metadata": {"f:finalizers": {'v:"x.io/f"': {}}}}`), finalized},
	})
}

func TestTheWriterOfAnObjectWithoutManagedFields(t *testing.T) {
	untracked := object(t, "/ServiceAccount", named)
	if got := object(t, "/ServiceAccount", named+"secrets: [{name: b}]").Writer(untracked); got != "" {
		t.Errorf("an edit that left no trace is credited to %q", got)
	}
	applied := object(t, "/ServiceAccount", `metadata: {managedFields: [{manager: helm}, {manager: before-first-apply}]}`)
	if got := applied.Writer(untracked); got != "helm" {
		t.Errorf("the first apply is credited to %q", got)
	}
}

func TestWhatJoinMadeIsNotAuthored(t *testing.T) {
	const (
		rbac   = "rbac.authorization.k8s.io/"
		joined = `name: a, labels: {backflow.dev/joined: "true"}, managedFields: [{manager: backflow-join}]`
		access = joined + ", namespace: backflow-access"
	)
	for _, c := range []struct {
		groupKind, metadata string
		want                Origin
	}{
		{"/ServiceAccount", access, Generated},
		{rbac + "Role", access, Generated},
		{rbac + "RoleBinding", access, Generated},
		{rbac + "ClusterRole", joined, Generated},
		{rbac + "ClusterRoleBinding", joined, Generated},
		{"/Secret", joined + ", annotations: {backflow.dev/service-account: a}", Generated},
		{"/Namespace", "name: backflow-access, managedFields: [{manager: backflow}]", Generated},

		{"/Namespace", "name: backflow-access, labels: {team: platform}", Authored},
		{"/ServiceAccount", "name: a, namespace: backflow-access", Authored},
		{rbac + "RoleBinding", joined + ", namespace: shop", Authored},
		{"/Secret", joined, Authored},
		{"/ConfigMap", access, Authored},
	} {
		if got := object(t, c.groupKind, "metadata: {"+c.metadata+"}").Origin; got != c.want {
			t.Errorf("%s {%s}: got %d, want %d", c.groupKind, c.metadata, got, c.want)
		}
	}
}

func TestAnUnreadableAccountIsNotTakenForAnUneditedOne(t *testing.T) {
	cause := errors.New("too large")
	accounts := &catalog.Type{Version: "v1", Kind: "ServiceAccount"}
	got := NewUnreadable(accounts, parse(t, "metadata: {name: default, labels: {a: b}}"), cause)
	if got.Origin != Authored || !errors.Is(got.Err, cause) || got.Labels.Get("a") != "b" {
		t.Errorf("got %+v", got)
	}
}
