package main

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/remote"
	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/engine/seal"
)

// compareFlags are what diff and restore share: both hold a folder against something.
type compareFlags struct {
	readFlags
	selector string
	move     map[string]string
}

func (c *compareFlags) bind(cmd *cobra.Command) {
	c.readFlags.bind(cmd)
	cmd.Flags().StringVarP(&c.selector, "selector", "l", "", "only objects with these labels")
	cmd.Flags().StringToStringVar(&c.move, "namespace-map", nil, "take a namespace of the folder for another in the cluster, as old=new")
}

// source is a folder as read, and what it was read with.
type source struct {
	*location
	commit remote.Commit
	opener *seal.Opener
	folder *restore.Folder
	scope  restore.Scope
}

func (c *compareFlags) read(ctx context.Context, args []string) (s source, err error) {
	if s.scope, err = parseScope(args, c.kube.namespaces, c.selector); err != nil {
		return s, err
	}
	if s.opener, err = openerFromEnvironment(); err != nil {
		return s, err
	}
	if s.location, s.commit, err = c.repo.read(ctx); err != nil {
		return s, err
	}
	s.folder, err = s.readFolder(s.path)
	return s, err
}

func (s source) readFolder(path string) (*restore.Folder, error) {
	stop := doing("Reading %s", path)
	f, err := restore.Read(s.commit.Tree, path, s.opener)
	stop()
	if err != nil {
		return nil, err
	}
	f.MarkSensitive(s.sensitive())
	if len(f.Unused) > 0 {
		note("No kustomization uses %s%s.", f.Unused[0], andMore(len(f.Unused)-1))
	}
	if len(f.Unread) > 0 {
		note("Left out in %s: %s%s.", path, f.Unread[0], andMore(len(f.Unread)-1))
	}
	return f, nil
}

func (c *compareFlags) query(ctx context.Context, s source) (*restore.Comparison, *rest.Config, error) {
	config, namespace, err := c.kube.connection()
	if err != nil {
		return nil, nil, err
	}
	cluster, err := restore.NewCluster(config)
	if err != nil {
		return nil, nil, err
	}
	q := restore.Query{Scope: s.scope, Namespace: namespace, Move: c.move, Ignore: s.ignored()}
	if len(s.scope.Namespaces) == 1 {
		q.Namespace = s.scope.Namespaces[0]
	}
	defer doing("Reading %s", config.Host)()
	comparison, err := cluster.Query(ctx, s.folder, q)
	return comparison, config, err
}
