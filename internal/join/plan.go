package join

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/catalog"
	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers/token"
)

// Options say what a join changes. What is nil or not named keeps the value from the previous join.
type Options struct {
	// Server is the URL at which the hub reaches the source, and CAFile is the CA that it trusts there.
	// An empty text means what the administrator's kubeconfig has.
	Server, CAFile *string
	// AllResources also lets the hub read Secrets, and API groups that are installed later.
	AllResources *bool
	// AllowSourceNamespaceOverride sets the ClusterProvider's field of that name.
	AllowSourceNamespaceOverride *bool
	// Labels change those of the ClusterProvider. Each is KEY=VALUE, or KEY- to remove one.
	Labels []string
	// Namespaces change which hub namespaces may use the source.
	Namespaces []NamespaceEdit
	// Authors registers the hub's author webhook in the source.
	Authors *bool
	// WebhookURL is where the source reaches that webhook. An empty text means where the hub says it is.
	WebhookURL *string
	// AllowRestore makes or deletes a second account, with which FleetRestores write to the source.
	AllowRestore *bool
}

// ChangesMoreThanAuthors reports whether an option is set that is not about the author webhook.
func (o Options) ChangesMoreThanAuthors() bool {
	return o.Server != nil || o.CAFile != nil || o.AllResources != nil || o.AllowSourceNamespaceOverride != nil ||
		len(o.Labels) > 0 || len(o.Namespaces) > 0 || o.AllowRestore != nil
}

// Plan is everything that a join writes.
type Plan struct {
	// Desired is what the hub will have.
	Desired *Membership
	// Warnings are sentences about access that may be wider than the user expects.
	Warnings []string
	// Webhook is nil if the source will not report its writes to the hub.
	Webhook *Webhook

	current *Membership
	rules   []rbacv1.PolicyRule
	restore restoreChange
}

// NewPlan decides what to write to the hub and to the source. It writes nothing.
func NewPlan(ctx context.Context, hub, source *kube.Client, current *Membership, options Options) (*Plan, error) {
	if current.IsAgent() {
		return nil, fmt.Errorf("%[1]s is connected by an agent, and needs no join; edit its ClusterProvider to "+
			"change labels or access, and give the agent --authors for authors, or --allow-restore for restores. "+
			"To join it instead, run backflow leave %[1]s first", current.Provider.Name)
	}
	desired := current.deepCopy()
	if err := editProvider(desired.Provider, desired.Secret.Name, options); err != nil {
		return nil, err
	}
	kubeconfig, err := accountKubeconfig(source.Config, current, current.Account, options)
	if err != nil {
		return nil, err
	}
	clusterID, err := kube.ReadClusterID(ctx, source)
	if err != nil {
		return nil, err
	}
	if current.isOfAnotherCluster(clusterID) {
		return nil, fmt.Errorf("%[1]s is joined to another cluster (the UID of kube-system is %[2]s there, "+
			"and %[3]s here); use another name, or run backflow leave %[1]s first",
			current.Provider.Name, current.annotation(clusterIDAnnotation), clusterID)
	}
	desired.record(clusterID, kubeconfig, options)

	rules, err := accountRules(ctx, source.Config, desired.AllResources())
	if err != nil {
		return nil, err
	}
	plan := &Plan{Desired: desired, current: current, rules: rules}
	if err := plan.addRestore(source.Config, options); err != nil {
		return nil, err
	}
	plan.Warnings, err = plan.reviewAccess(ctx, hub, options.Namespaces)
	if err != nil {
		return nil, err
	}
	if err := plan.warnOfReadableRestoreToken(ctx, hub, clusterID); err != nil {
		return nil, err
	}
	if err := plan.checkGrantsSupported(ctx, hub); err != nil {
		return nil, err
	}
	if err := plan.addWebhook(ctx, hub, clusterID, options); err != nil {
		return nil, err
	}
	return plan, nil
}

func (p *Plan) addWebhook(ctx context.Context, hub client.Reader, sourceID string, options Options) error {
	ownCluster := false
	if wantsAuthors(p.current.Provider, options) {
		hubID, err := kube.ReadClusterID(ctx, hub)
		if err != nil {
			return err
		}
		ownCluster = hubID == sourceID
	}
	webhook, err := planWebhook(ctx, hub, p.Desired, ownCluster, options)
	if webhook != nil {
		webhook.limitTo(p.rules)
	}
	p.Webhook = webhook
	return err
}

// RemovesWebhook reports whether the plan switches authors off.
func (p *Plan) RemovesWebhook() bool { return p.Webhook == nil && hasAuthors(p.current.Provider) }

// record stores the kubeconfig, and the settings that the hub and the next join need.
func (m *Membership) record(clusterID string, kubeconfig []byte, options Options) {
	allResources := m.AllResources()
	if options.AllResources != nil {
		allResources = *options.AllResources
	}
	m.annotate(allResourcesAnnotation, strconv.FormatBool(allResources))
	m.annotate(clusterIDAnnotation, clusterID)
	m.annotate(hubNamespaceAnnotation, m.Secret.Namespace)
	m.annotate(token.AccountAnnotation, m.Account)
	if options.Server != nil {
		m.annotate(ownServerAnnotation, strconv.FormatBool(*options.Server != ""))
	}
	if options.CAFile != nil {
		m.annotate(ownCAAnnotation, strconv.FormatBool(*options.CAFile != ""))
	}
	metav1.SetMetaDataLabel(&m.Secret.ObjectMeta, token.JoinedLabel, "true")
	m.Secret.Data = map[string][]byte{token.KubeconfigKey: kubeconfig}
}

// accountRules returns what the account may read. It asks the source for its types if the rules must name them.
func accountRules(ctx context.Context, source *rest.Config, allResources bool) ([]rbacv1.PolicyRule, error) {
	if allResources {
		return rulesForAllTypes(), nil
	}
	server, err := discovery.NewDiscoveryClientForConfig(source)
	if err != nil {
		return nil, err
	}
	namedGroups, coreTypes, err := catalog.DiscoverGroups(ctx, server)
	if err != nil {
		return nil, err
	}
	return rulesWithoutSecrets(namedGroups, coreTypes), nil
}

func (p *Plan) reviewAccess(ctx context.Context, hub client.Reader, edits []NamespaceEdit) ([]string, error) {
	change := accessChange{
		before:      p.current.Provider.Spec,
		after:       p.Desired.Provider.Spec,
		edits:       edits,
		addsSecrets: p.Desired.AllResources() && !p.current.AllResources(),
	}
	if selectsByLabel(change.after) {
		var err error
		change.labels, err = readNamespaceLabels(ctx, hub)
		if err != nil {
			return nil, err
		}
	}
	return change.review()
}

func readNamespaceLabels(ctx context.Context, hub client.Reader) (map[string]labels.Set, error) {
	list := &metav1.PartialObjectMetadataList{TypeMeta: coreKind("NamespaceList")}
	if err := hub.List(ctx, list); err != nil {
		return nil, fmt.Errorf("listing the hub's namespaces, to see which ones the ClusterProvider selects: %w", err)
	}
	byName := map[string]labels.Set{}
	for _, namespace := range list.Items {
		byName[namespace.Name] = namespace.Labels
	}
	return byName, nil
}

// checkGrantsSupported tries the ClusterProvider in a strict dry run. Helm does not upgrade CRDs, and a server
// silently drops a field that its CRD lacks, unless it is asked to be strict.
func (p *Plan) checkGrantsSupported(ctx context.Context, hub client.Client) error {
	if len(p.Desired.Provider.Spec.GetGrants()) == 0 {
		return nil
	}
	dryRun := client.WithFieldValidation(client.NewDryRunClient(hub), metav1.FieldValidationStrict)
	err := createOrPatch(ctx, dryRun, p.current.Provider, p.Desired.Provider.DeepCopy())
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), `unknown field "spec.grants"`):
		return errors.New("the hub's CRDs are too old for grants; upgrade the hub, " +
			"and run backflow crds | kubectl apply --server-side --force-conflicts -f -")
	}
	return fmt.Errorf("trying the ClusterProvider on the hub: %w", err)
}

// SourceObjects returns the objects that the plan writes to the source.
func (p *Plan) SourceObjects() []client.Object {
	objects := append([]client.Object{accountNamespace()}, accountObjects(p.Desired.Account, p.rules)...)
	if p.MakesRestoreAccount() {
		objects = append(objects, p.Desired.restoreAccountObjects()...)
	}
	if p.Webhook != nil {
		objects = append(objects, p.Webhook.Object(p.Desired.Provider.Name))
	}
	return objects
}

// HubObjects returns the objects that the plan writes to the hub, as a person would write them. The kubeconfig has
// no token until the plan is applied.
func (p *Plan) HubObjects() []client.Object {
	objects := []client.Object{printableSecret(p.Desired.Secret)}
	if p.MakesRestoreAccount() {
		objects = append(objects, printableSecret(p.Desired.RestoreSecret))
	}
	return append(objects, printableProvider(p.Desired.Provider))
}

func printableSecret(secret *corev1.Secret) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   coreKind("Secret"),
		ObjectMeta: metav1.ObjectMeta{Namespace: secret.Namespace, Name: secret.Name, Labels: secret.Labels},
		StringData: map[string]string{token.KubeconfigKey: string(secret.Data[token.KubeconfigKey])},
	}
}

func printableProvider(provider *api.ClusterProvider) *api.ClusterProvider {
	return &api.ClusterProvider{
		TypeMeta:   metav1.TypeMeta{APIVersion: api.Group + "/" + api.Version, Kind: "ClusterProvider"},
		ObjectMeta: metav1.ObjectMeta{Name: provider.Name, Labels: provider.Labels, Annotations: provider.Annotations},
		Spec:       provider.Spec,
	}
}
