package actor

import (
	"regexp"
	"strings"

	"github.com/backflow-hub/backflow/engine/git"
)

// These patterns match a username in lower case.
var (
	// personLogin has the names that would otherwise pass for a program's or a shared one.
	personLogin = anyOf(
		// The administrator's kubeconfig on k3s and OpenShift.
		`^system:admin$`,
		// A session of AWS IAM Identity Center, or one that is named after an address.
		`^arn:aws[a-z-]*:sts::\d+:assumed-role/(awsreservedsso_|[^/]+/.+@)`,
	)

	programLogin = anyOf(
		// Kubernetes, including service accounts and nodes.
		`^system:`, `^kube-(apiserver|controller-manager|scheduler)`,
		// EKS. A session that is named after an EC2 instance is that machine's.
		`^eks:`, `^arn:aws[a-z-]*:sts::\d+:assumed-role/(awsservicerolefor|[^/]+/(i-[0-9a-f]{8,}|githubactions)$)`,
		// GKE.
		`\.gserviceaccount\.com$`, `^serviceaccount:`, `^gcp:`, `^kubelet(-|$)`,
		// AKS.
		`^(aksservice|acsservice|hcpservice|aksproblemdetector|readinesschecker|nodeclient)$`,
		// The OIDC subjects of GitHub Actions and GitLab CI, after any prefix.
		`(^|[:#])(repo|project_path):[^:]+/[^:]+:`,
		// Programs with a client certificate of their own.
		`^[^@\s]*(-controller|-controller-manager|-operator|autoscaler)$`, `^(argocd|flux)(-manager)?$`,
	)

	// sharedLogin has the names that say nothing of who is behind them.
	sharedLogin = anyOf(
		`^arn:aws[a-z-]*:sts::`,
		// An object ID of Microsoft Entra ID is a service principal's or a user's.
		`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`,
		// AKS has these in its local kubeconfigs, which pipelines use too.
		`^(masterclient|clusteradmin|clusteruser)$`,
	)

	// bot matches the name of a program that commits to Git.
	bot = anyOf(
		`\[bot\]$`, `(^|[ _-])bot$`, `^(fluxcdbot|flux|renovate|dependabot|github-actions|argocd-image-updater)$`,
	)
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// kindOfUser takes a Kubernetes username, or the display name that replaces it.
func kindOfUser(name string) Kind {
	name = strings.ToLower(name)
	switch {
	case personLogin.MatchString(name):
		return Person
	case programLogin.MatchString(name):
		return Controller
	case name == "" || sharedLogin.MatchString(name):
		return Unknown
	}
	return Person
}

func kindOfGitAuthor(author git.Person) Kind {
	if bot.MatchString(strings.ToLower(author.Name)) || kindOfUser(author.Name) == Controller {
		return Controller
	}
	return Person
}
