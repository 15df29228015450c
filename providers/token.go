package providers

import (
	"context"
	"errors"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// What backflow join and the hub agree on, about a Secret with a kubeconfig.
const (
	// JoinedLabel marks what join made. Only such a Secret's token is renewed.
	JoinedLabel = "backflow.dev/joined"
	// AccountAnnotation names the ServiceAccount, which is in AccountNamespace on the source.
	AccountAnnotation = "backflow.dev/service-account"
	AccountNamespace  = "backflow-access"
	// ExpiresAnnotation and RenewAnnotation are RFC 3339 times. Without the second, renewal is due.
	ExpiresAnnotation = "backflow.dev/token-expires"
	RenewAnnotation   = "backflow.dev/renew-after"
	// KubeconfigKey is the entry that holds the kubeconfig.
	KubeconfigKey = "value"
)

const (
	wantedLifetime = 90 * 24 * time.Hour
	// SurvivedOutage is how long the hub may be down without losing a source.
	SurvivedOutage = 7 * 24 * time.Hour
	// leastRenewal keeps a short lifetime, or a wrong clock, from causing a loop.
	leastRenewal = time.Minute
)

// IssueToken asks a source for a token of the Secret's ServiceAccount, and puts
// it in the Secret's kubeconfig. It accepts whatever lifetime is granted.
func IssueToken(ctx context.Context, source *rest.Config, secret *corev1.Secret) error {
	kubeconfig, err := clientcmd.Load(secret.Data[KubeconfigKey])
	if err != nil || len(kubeconfig.AuthInfos) != 1 {
		// The parser's error could quote the token.
		return errors.New("the Secret does not hold a kubeconfig with one user")
	}
	core, err := corev1client.NewForConfig(source)
	if err != nil {
		return err
	}
	account := secret.Annotations[AccountAnnotation]
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(wantedLifetime.Seconds()))}}
	if request, err = core.ServiceAccounts(AccountNamespace).CreateToken(ctx, account, request, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("asking for a token of the ServiceAccount %s/%s: %w", AccountNamespace, account, err)
	}
	if request.Status.Token == "" {
		return errors.New("the source answered the request for a token with none")
	}
	for _, user := range kubeconfig.AuthInfos {
		user.Token = request.Status.Token
	}
	if secret.Data[KubeconfigKey], err = clientcmd.Write(*kubeconfig); err != nil {
		return err
	}
	now, expires := time.Now(), request.Status.ExpirationTimestamp.Time
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, ExpiresAnnotation, expires.UTC().Format(time.RFC3339))
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, RenewAnnotation, now.Add(renewalAge(expires.Sub(now))).UTC().Format(time.RFC3339))
	return nil
}

// renewalAge is how old a token gets. An outage may begin just before a renewal,
// so what is left then is the outage that the token survives.
func renewalAge(lifetime time.Duration) time.Duration {
	age := lifetime / 10
	if lifetime > SurvivedOutage {
		age = min(age, (lifetime-SurvivedOutage)/2)
	}
	return max(age, leastRenewal)
}

// TokenTimes reads a joined Secret's annotations. A time that is missing is zero.
func TokenTimes(secret metav1.Object) (renew, expires time.Time) {
	renew, _ = time.Parse(time.RFC3339, secret.GetAnnotations()[RenewAnnotation])
	expires, _ = time.Parse(time.RFC3339, secret.GetAnnotations()[ExpiresAnnotation])
	return renew, expires
}
