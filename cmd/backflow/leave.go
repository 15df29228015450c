package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/providers"
)

type leaveFlags struct {
	hub    hubAccess
	source sourceAccess
	dryRun bool
}

func newLeaveCommand() *cobra.Command {
	l := &leaveFlags{}
	cmd := &cobra.Command{
		Use:   "leave NAME",
		Short: "Undo a join",
		Long: "Delete the ClusterProvider and the Secret that join made on the hub, and its account on the source.\n" +
			"The files in Git stay.\n\n" +
			"If the source is not given or does not answer, the hub's part is still deleted, and what is left is printed.",
		Example: "  backflow leave east --cluster-kubeconfig east.kubeconfig\n" +
			"  backflow leave west   # a cluster that is gone",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return l.run(cmd, args[0]) },
	}
	l.hub.bind(cmd.Flags())
	l.source.bind(cmd.Flags())
	cmd.Flags().BoolVar(&l.dryRun, "dry-run", false, "print what would be deleted, and delete nothing")
	return cmd
}

func (l *leaveFlags) run(cmd *cobra.Command, name string) error {
	ctx := cmd.Context()
	cmd.SetOut(cmd.OutOrStdout())
	hub, err := l.hub.connect()
	if err != nil {
		return err
	}
	m, err := readMembership(ctx, hub, l.hub.namespace, name)
	if err != nil {
		return err
	}
	source, unreachable, err := l.findSource(ctx, m)
	if err != nil {
		return err
	}
	onHub, err := l.remove(cmd, hub, "Hub", m.provider, m.secret)
	if err != nil {
		return err
	}
	onSource := 0
	if unreachable == nil {
		onSource, err = l.remove(cmd, source, "Source", accountObjects(m.account, nil)...)
	}
	if cause := errors.Join(unreachable, err); cause != nil && (onHub > 0 || l.source.given()) {
		cmd.Printf("The account is left on the source (%v).\nIf that cluster still exists, revoke the account's tokens there with:\n"+
			"  kubectl -n %s delete serviceaccount,role,rolebinding,clusterrole,clusterrolebinding %s --ignore-not-found\n",
			escape.Message(cause.Error()), providers.AccountNamespace, m.account)
	} else if onHub+onSource == 0 {
		cmd.Printf("%s is not joined; there is nothing to delete.\n", name)
		if unreachable == nil {
			cmd.Printf("%s has no account %s. If one is left, check the source and --hub-namespace, or list them there with:\n"+
				"  kubectl -n %s get serviceaccounts\n", source.config.Host, m.account, providers.AccountNamespace)
		}
	}
	return err
}

// findSource tells a source that is gone, which is no reason to stay, from a mistake in the flags.
func (l *leaveFlags) findSource(ctx context.Context, m *membership) (source *adminClient, unreachable, err error) {
	if !l.source.given() {
		return nil, errors.New("there is no --cluster-kubeconfig or --cluster-context"), nil
	}
	if source, err = l.source.connect(l.hub); err != nil {
		return nil, nil, err
	}
	id, unreachable := sourceIdentity(ctx, source)
	switch {
	case apierrors.IsUnauthorized(unreachable) || apierrors.IsForbidden(unreachable):
		return nil, nil, unreachable
	case unreachable == nil && m.isOther(id):
		return nil, nil, fmt.Errorf("%s is joined to another cluster than the one given; if that one is gone, leave out --cluster-kubeconfig and --cluster-context", m.provider.Name)
	}
	return source, unreachable, nil
}

// remove deletes those of the objects that exist, and counts them.
func (l *leaveFlags) remove(cmd *cobra.Command, c client.Client, where string, objects ...client.Object) (count int, _ error) {
	done := "deleted"
	if l.dryRun {
		c, done = client.NewDryRunClient(c), "would delete"
	}
	for _, obj := range objects {
		kind, err := c.GroupVersionKindFor(obj)
		if err == nil {
			err = c.Delete(cmd.Context(), obj)
		}
		if err == nil {
			count++
			cmd.Printf("%s: %s the %s %s.\n", where, done, kind.Kind, obj.GetName())
		} else if !apierrors.IsNotFound(err) {
			return count, fmt.Errorf("deleting the %s %s: %w", kind.Kind, obj.GetName(), err)
		}
	}
	return count, nil
}
