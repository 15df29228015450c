package controllers

import (
	"cmp"
	"context"
	"path"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/backflow-hub/backflow/apis/configbutler/v1alpha3"
	"github.com/backflow-hub/backflow/engine/commit"
	"github.com/backflow-hub/backflow/engine/remote"
)

// providerInputs reads what a GitProvider refers to, and notes the versions.
type providerInputs struct {
	*hub
	provider *api.GitProvider
	versions []string
}

func (in *providerInputs) read(ctx context.Context, kind, namespace, name string) (data, error) {
	d, err := in.data.get(ctx, kind, types.NamespacedName{Namespace: namespace, Name: name})
	in.versions = append(in.versions, d.version)
	return d, ifMissing(err, api.SecretNotFoundReason, "the %s %s/%s does not exist; create it", kind, namespace, name)
}

// settings returns a usable window even with an error, so that changes keep queueing.
func (in *providerInputs) settings(ctx context.Context) (s commit.Settings, err error) {
	spec := in.provider.Spec
	s.Committer, s.FormerCommitter = committers(spec.Commit.Committer, in.DefaultCommitter)
	if s.Window, err = time.ParseDuration(cmp.Or(spec.Push.CommitWindow, "5s")); err != nil || s.Window < 0 {
		return commit.Settings{}, refused(api.CommitConfigInvalidReason, "spec.push.commitWindow must be a duration such as 5s")
	}
	if spec.Push.MinInterval != "" {
		interval, err := time.ParseDuration(spec.Push.MinInterval)
		if err != nil || interval < 0 {
			return s, refused(api.CommitConfigInvalidReason, "spec.push.minInterval must be a duration such as 10s")
		}
		s.MinInterval = &interval
	}
	url, err := remote.ParseURL(spec.URL)
	if err != nil {
		return s, refused(meta.InvalidURLReason, "spec.url: %v", err)
	}
	for _, pattern := range spec.AllowedBranches {
		if _, err := path.Match(pattern, ""); err != nil {
			return s, refused(api.InvalidConfigReason, "spec.allowedBranches: %q is not a valid glob pattern", pattern)
		}
	}
	message := spec.Commit.Message
	if s.Templates, err = commit.ParseTemplates(message.EventTemplate, message.GroupTemplate, message.ReconcileTemplate); err != nil {
		return s, refused(api.CommitConfigInvalidReason, "spec.commit.message.%v", err)
	}
	if s.Signer, err = in.signer(ctx); err != nil {
		return s, err
	}
	credentials, err := in.credentials(ctx, url)
	if err != nil {
		return s, err
	}
	if s.Remote, err = remote.New(url, credentials); err != nil {
		return s, refused(meta.InvalidURLReason, "spec.url: %v", err)
	}
	return s, nil
}
