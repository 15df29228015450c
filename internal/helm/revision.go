package helm

import (
	"fmt"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/release/common"
)

const secretNamePrefix = "sh.helm.release.v1." //nolint:gosec // This is a name, and no credential.

// Status is the state of a revision.
type Status = common.Status

// The statuses that Helm stores.
const (
	Deployed        = common.StatusDeployed
	Failed          = common.StatusFailed
	Superseded      = common.StatusSuperseded
	PendingInstall  = common.StatusPendingInstall
	PendingUpgrade  = common.StatusPendingUpgrade
	PendingRollback = common.StatusPendingRollback
	Uninstalling    = common.StatusUninstalling
	Uninstalled     = common.StatusUninstalled
)

// Revision is what a Secret's name and labels say of the record in it.
type Revision struct {
	// Namespace and Name are those of the release.
	Namespace, Name string
	Number          int
	Status          Status
}

// InProgress reports whether Helm is at work on the revision, or was stopped while it was.
func (r Revision) InProgress() bool { return r.Status.IsPending() || r.Status == Uninstalling }

// SecretName returns the name of the Secret that holds a revision of a release.
func SecretName(release string, number int) string {
	return fmt.Sprintf("%s%s.v%d", secretNamePrefix, release, number)
}

// ParseSecretName is the reverse of SecretName. It reports false for any other name.
func ParseSecretName(name string) (release string, number int, ok bool) {
	rest, hasPrefix := strings.CutPrefix(name, secretNamePrefix)
	end := strings.LastIndex(rest, ".v")
	if !hasPrefix || end <= 0 {
		return "", 0, false
	}
	release = rest[:end]
	number, err := strconv.Atoi(rest[end+len(".v"):])
	if err != nil || number < 1 || SecretName(release, number) != name {
		return "", 0, false
	}
	return release, number, true
}
