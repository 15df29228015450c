package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/providers"
)

type joinFlags struct {
	hub                   hubAccess
	source                sourceAccess
	server, caFile        string
	labels, namespaces    []string
	override, all, dryRun bool
	everything            bool
	timeout               time.Duration
	given                 func(flag string) bool
}

func newJoinCommand() *cobra.Command {
	j := &joinFlags{}
	cmd := &cobra.Command{
		Use:   "join NAME",
		Short: "Give the hub read access to a cluster",
		Long: "Make a ServiceAccount on a source cluster that can only list, watch and renew its own token,\n" +
			"store its kubeconfig on the hub, create the ClusterProvider NAME, and wait until it is ready.\n\n" +
			"Joining again grants the API groups that are new, and keeps every setting that no flag names.",
		Example: "  backflow join east --cluster-kubeconfig east.kubeconfig --label env=prod --allow-namespace team\n" +
			"  backflow join west --context hub --cluster-context west --cluster-server https://west.internal:6443\n" +
			"  backflow join east --cluster-context east --everything --allow-namespace platform\n" +
			"  backflow join east --cluster-context east --allow-namespace pay=pay,pay-test --dry-run",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return j.run(cmd, args[0]) },
	}
	f := cmd.Flags()
	j.given = f.Changed
	j.hub.bind(f)
	j.source.bind(f)
	f.StringVar(&j.server, "cluster-server", "", "URL at which the hub reaches the source (default: the one in its kubeconfig)")
	f.StringVar(&j.caFile, "cluster-ca-file", "", "PEM file of the CA that the hub trusts there (default: the one in its kubeconfig)")
	f.StringSliceVar(&j.labels, "label", nil, "label of the ClusterProvider, as KEY=VALUE; KEY- removes one")
	f.StringArrayVar(&j.namespaces, "allow-namespace", nil, "hub namespace whose GitTargets may use the source; "+
		"NAME=SOURCE,SOURCE lets it read just those source namespaces, and NAME- removes one")
	f.BoolVar(&j.everything, "everything", false,
		"let the allowed namespaces mirror the whole cluster: --all-resources and --allow-source-namespace-override")
	f.BoolVar(&j.override, "allow-source-namespace-override", false, "let WatchRules read source namespaces other than the one named like their own")
	f.BoolVar(&j.all, "all-resources", false, "also let the hub read Secrets, and API groups that are installed later")
	f.BoolVar(&j.dryRun, "dry-run", false, "print the objects, and write nothing")
	f.DurationVar(&j.timeout, "timeout", time.Minute, "how long to wait for the hub; 0 does not wait")
	return cmd
}

func (j *joinFlags) run(cmd *cobra.Command, name string) error {
	ctx := cmd.Context()
	cmd.SetOut(cmd.OutOrStdout())
	if !j.source.given() {
		return errors.New("name the source with --cluster-kubeconfig or --cluster-context")
	}
	if j.timeout < 0 {
		return errors.New("--timeout must not be negative")
	}
	edits, err := parseNamespaceEdits(j.namespaces)
	if err != nil {
		return err
	}
	if err := j.expandEverything(cmd.Flags()); err != nil {
		return err
	}
	hub, err := j.hub.connect()
	if err != nil {
		return err
	}
	source, err := j.source.connect(j.hub)
	if err != nil {
		return err
	}
	m, err := readMembership(ctx, hub, j.hub.namespace, name)
	if err != nil {
		return err
	}
	providerBefore, secretBefore := m.provider.DeepCopy(), m.secret.DeepCopy()
	hadSecrets := m.noted(allResourcesAnnotation) == "true"
	account, err := j.plan(ctx, source, m)
	if err != nil {
		return err
	}
	applyNamespaceEdits(&m.provider.Spec, edits)
	change := &accessChange{
		before: providerBefore.Spec, after: m.provider.Spec, edits: edits, addsSecrets: j.all && !hadSecrets,
	}
	if err := checkAccess(ctx, hub, change, providerBefore, m.provider); err != nil {
		return err
	}
	if j.dryRun {
		return printJoin(cmd, account, m)
	}

	if err := applyAccount(ctx, source, account); err != nil {
		return err
	}
	if err := providers.IssueToken(ctx, source.config, m.secret); err != nil {
		return err
	}
	scope := "the types served today, except Secrets"
	if j.all {
		scope = "every type, Secrets too"
	}
	cmd.Printf("Source: the ServiceAccount %s/%s may list and watch %s.\n", providers.AccountNamespace, m.account, scope)

	// The first renewal is due at once, even if the hub has scheduled one since the Secret was read.
	delete(m.secret.Annotations, providers.RenewAnnotation)
	metav1.SetMetaDataAnnotation(&secretBefore.ObjectMeta, providers.RenewAnnotation, "")
	if err := save(ctx, hub, secretBefore, m.secret); err != nil {
		return fmt.Errorf("storing the Secret on the hub: %w", err)
	}
	if err := save(ctx, hub, providerBefore, m.provider); err != nil {
		return fmt.Errorf("storing the ClusterProvider on the hub: %w", err)
	}
	cmd.Printf("Hub: the ClusterProvider %s uses the Secret %s/%s.\n", name, m.secret.Namespace, m.secret.Name)
	sentences := describeAccess(m.provider.Spec)
	for _, sentence := range sentences {
		cmd.Println("Access:", escape.Line(sentence))
	}
	if len(sentences) == 0 {
		cmd.Println("No namespace may use it yet; join again with --allow-namespace.")
	}
	if j.everything && j.override {
		cmd.Println(`To mirror it all, give a target allowedSourceNamespaces: {selector: {}},`)
		cmd.Println(`and its rule sourceNamespace: "*". For Secrets, the target also needs encryption.`)
	}
	if j.timeout == 0 {
		return nil
	}
	if err := m.awaitHub(ctx, hub, j.timeout); err != nil {
		return err
	}
	cmd.Printf("%s is ready (Kubernetes %s).\n", name, escape.Line(m.provider.Status.KubernetesVersion))
	if renew, expires := providers.TokenTimes(m.secret); expires.Sub(renew) < providers.SurvivedOutage {
		cmd.Printf("Its API server limits the lifetime of tokens: after a hub outage of over %s, join again.\n", expires.Sub(renew).Round(time.Minute))
	}
	return nil
}

// expandEverything sets the flags that --everything stands for. One that is given itself keeps its value.
func (j *joinFlags) expandEverything(flags *pflag.FlagSet) error {
	for _, name := range []string{"all-resources", "allow-source-namespace-override"} {
		if !j.everything || flags.Changed(name) {
			continue
		}
		if err := flags.Set(name, "true"); err != nil {
			return err
		}
	}
	return nil
}

// plan edits m and returns the source's objects. Whatever can be refused is, before the first write.
func (j *joinFlags) plan(ctx context.Context, source *adminClient, m *membership) ([]client.Object, error) {
	if err := j.editProvider(m); err != nil {
		return nil, err
	}
	endpoint, err := j.endpoint(source.config, m)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := accountKubeconfig(endpoint, m.provider.Name, m.account)
	if err != nil {
		return nil, err
	}
	id, err := sourceIdentity(ctx, source)
	if err != nil {
		return nil, err
	}
	if m.isOther(id) {
		return nil, fmt.Errorf("%[1]s is joined to another cluster (the UID of kube-system is %[2]s there, and %[3]s here); use another name, or run backflow leave %[1]s first",
			m.provider.Name, m.noted(clusterIDAnnotation), id)
	}
	if !j.given("all-resources") {
		j.all = m.noted(allResourcesAnnotation) == "true"
	}
	m.note(clusterIDAnnotation, id)
	m.note(hubNamespaceAnnotation, j.hub.namespace)
	m.note(allResourcesAnnotation, strconv.FormatBool(j.all))
	m.note(providers.AccountAnnotation, m.account)
	metav1.SetMetaDataLabel(&m.secret.ObjectMeta, providers.JoinedLabel, "true")
	m.secret.Data = map[string][]byte{providers.KubeconfigKey: kubeconfig}
	rules, err := readRules(source.config, j.all)
	return accountObjects(m.account, rules), err
}

func printJoin(cmd *cobra.Command, account []client.Object, m *membership) error {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Namespace: m.secret.Namespace, Name: m.secret.Name, Labels: m.secret.Labels},
		StringData: map[string]string{providers.KubeconfigKey: string(m.secret.Data[providers.KubeconfigKey])},
	}
	provider := &api.ClusterProvider{
		TypeMeta:   metav1.TypeMeta{APIVersion: api.Group + "/" + api.Version, Kind: "ClusterProvider"},
		ObjectMeta: metav1.ObjectMeta{Name: m.provider.Name, Labels: m.provider.Labels, Annotations: m.provider.Annotations},
		Spec:       m.provider.Spec,
	}
	for _, part := range []struct {
		where   string
		objects []client.Object
	}{{"the source", append([]client.Object{accountNamespace()}, account...)}, {"the hub", []client.Object{secret, provider}}} {
		for _, obj := range part.objects {
			text, err := yaml.Marshal(obj)
			if err != nil {
				return err
			}
			cmd.Printf("---\n# On %s\n%s", part.where, text)
		}
	}
	return nil
}
