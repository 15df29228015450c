package join

import (
	"context"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/kube"
	"github.com/backflow-hub/backflow/providers/token"
)

// RestoreAccount is the name of the account that may write to the source, whether it exists or not.
func (m *Membership) RestoreAccount() string { return m.Account + "-restore" }

// AllowsRestore reports whether the ClusterProvider uses a restore account that a join made.
func (m *Membership) AllowsRestore() bool {
	return m.Provider.Annotations[token.RestoreSecretAnnotation] == m.RestoreSecret.Name && !m.hasOwnRestoreSecret()
}

// HasRestoreAccount reports whether the hub has any sign that a join made a restore account.
func (m *Membership) HasRestoreAccount() bool { return m.AllowsRestore() || m.hasJoinedRestoreSecret() }

func (m *Membership) hasJoinedRestoreSecret() bool {
	return m.RestoreSecret.Labels[token.JoinedLabel] == "true"
}

// hasOwnRestoreSecret reports whether the user made a Secret of the name that a join would choose.
func (m *Membership) hasOwnRestoreSecret() bool {
	return m.RestoreSecret.UID != "" && !m.hasJoinedRestoreSecret()
}

// restoreChange is what a join does to the restore account.
type restoreChange int

const (
	leaveRestoreAlone restoreChange = iota
	makeRestoreAccount
	removeRestoreAccount
)

// decideRestore takes the option, which is nil if it was not given. Joining again gives the account a new token.
func decideRestore(current *Membership, allow *bool) (restoreChange, error) {
	secret := current.RestoreSecret
	switch {
	case allow == nil && !current.AllowsRestore():
		return leaveRestoreAlone, nil
	case allow != nil && !*allow:
		return removeRestoreAccount, nil
	case current.hasOwnRestoreSecret():
		return 0, fmt.Errorf("--allow-restore: the Secret %s/%s was not made by backflow join; delete it first",
			secret.Namespace, secret.Name)
	case len(secret.Name) > validation.DNS1123SubdomainMaxLength:
		return 0, fmt.Errorf("with --allow-restore, the cluster's name can have at most %d characters",
			validation.DNS1123SubdomainMaxLength-len(token.RestoreSecretName("")))
	}
	return makeRestoreAccount, nil
}

// addRestore completes the plan with what happens to the restore account.
func (p *Plan) addRestore(admin *rest.Config, options Options) (err error) {
	p.restore, err = decideRestore(p.current, options.AllowRestore)
	if err != nil || p.restore == leaveRestoreAlone {
		return err
	}
	provider, secret := p.Desired.Provider, p.Desired.RestoreSecret
	if p.restore == removeRestoreAccount {
		delete(provider.Annotations, token.RestoreSecretAnnotation)
		return nil
	}
	kubeconfig, err := accountKubeconfig(admin, p.current, p.Desired.RestoreAccount(), options)
	if err != nil {
		return err
	}
	metav1.SetMetaDataAnnotation(&provider.ObjectMeta, token.RestoreSecretAnnotation, secret.Name)
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, token.AccountAnnotation, p.Desired.RestoreAccount())
	metav1.SetMetaDataLabel(&secret.ObjectMeta, token.JoinedLabel, "true")
	secret.Data = map[string][]byte{token.KubeconfigKey: kubeconfig}
	return nil
}

// warnOfReadableRestoreToken warns if the source is the hub cluster, and the account that mirrors may list Secrets.
func (p *Plan) warnOfReadableRestoreToken(ctx context.Context, hub client.Reader, sourceID string) error {
	if !p.MakesRestoreAccount() || !p.Desired.AllResources() {
		return nil
	}
	hubID, err := kube.ReadClusterID(ctx, hub)
	if err == nil && hubID == sourceID {
		p.Warnings = append(p.Warnings, "this is the hub cluster, so with --all-resources, the account that mirrors "+
			"can read the token of the restore account. To keep them apart, use --all-resources=false.")
	}
	return err
}

// MakesRestoreAccount reports whether the plan makes or renews the restore account.
func (p *Plan) MakesRestoreAccount() bool { return p.restore == makeRestoreAccount }

// RemovesRestoreAccount reports whether the plan switches restores off.
func (p *Plan) RemovesRestoreAccount() bool { return p.restore == removeRestoreAccount }

// restoreAccountObjects returns all that the restore account has on a source.
func (m *Membership) restoreAccountObjects() []client.Object {
	return accountObjects(m.RestoreAccount(), []rbacv1.PolicyRule{token.RestoreRule()})
}

// applyRestoreToSource makes the restore account and puts its token into the desired Secret, or deletes the account.
func (p *Plan) applyRestoreToSource(ctx context.Context, source *kube.Client) error {
	switch p.restore {
	case makeRestoreAccount:
		if err := applyAccount(ctx, source, p.Desired.restoreAccountObjects()); err != nil {
			return err
		}
		return token.Issue(ctx, source.Config, p.Desired.RestoreSecret)
	case removeRestoreAccount:
		return deleteIfPresent(ctx, source, p.Desired.restoreAccountObjects()...)
	}
	return nil
}

// applyRestoreToHub stores or deletes the restore account's Secret.
func (p *Plan) applyRestoreToHub(ctx context.Context, hub client.Client) error {
	switch {
	case p.restore == makeRestoreAccount:
		return storeSecret(ctx, hub, p.current.RestoreSecret, p.Desired.RestoreSecret)
	case p.restore == removeRestoreAccount && p.current.hasJoinedRestoreSecret():
		return deleteIfPresent(ctx, hub, p.current.RestoreSecret)
	}
	return nil
}

func deleteIfPresent(ctx context.Context, cluster client.Client, objects ...client.Object) error {
	quietly := LeaveOptions{Deleted: func(Side, string, string) {}}
	_, err := quietly.deleteAll(ctx, cluster, Source, objects...)
	return err
}
