package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-logr/logr/funcr"
	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/web"
	"github.com/backflow-hub/backflow/internal/web/reader"
)

// uiRecheck is how soon an open page tells that the repository cannot be read, or can again.
const uiRecheck = 2 * time.Second

type uiCommand struct {
	localFlags
	address string
}

func newUICommand() *cobra.Command {
	c := &uiCommand{}
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Show the history in a browser",
		Long: `Serve a page with the timeline of every change under --path, each object's
versions, comparisons of clusters, and the images that they run. It follows new
commits, only reads, and needs no cluster. It has no sign-in, so it answers only
on this machine. With the flags of backflow check, it also shows their findings.`,
		Example: `  # The history of a local clone
  backflow ui --repo .

  # With what a Pod Security Standard would refuse, and who brought it in
  backflow ui --repo . --pod-security baseline

  # A fleet's repository on a Git host, on a port that is free
  backflow ui --repo git@git.example.com:ops/fleet.git --bind-address 127.0.0.1:0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context(), cmd.OutOrStdout()) },
	}
	c.bind(cmd)
	c.bindChecks(cmd)
	cmd.Flags().StringVar(&c.address, "bind-address", "127.0.0.1:8080",
		"loopback address to serve the page on; the port 0 picks a free one")
	return cmd
}

func (c *uiCommand) run(ctx context.Context, stdout io.Writer) error {
	if err := c.refuseCluster(); err != nil {
		return err
	}
	// This comes first, because fetching the repository may take long.
	listener, err := web.ListenOnLoopback(ctx, c.address)
	if err != nil {
		return fmt.Errorf("--bind-address: %w", err)
	}
	defer func() { _ = listener.Close() }()
	history, err := c.open(ctx)
	if err != nil {
		return err
	}
	defer history.Close()

	handler := web.NewHandler(web.Options{
		Identify: func(*http.Request) (reader.Reader, error) { return reader.Reader{Access: history.Access()}, nil },
		Recheck:  uiRecheck,
		Log:      funcr.New(func(_, line string) { notef("Error: %s", escape.Message(line)) }, funcr.Options{}),
	})
	_, _ = fmt.Fprintf(stdout, "The history is at http://%s/\n", listener.Addr())
	return web.Serve(ctx, listener, web.OnlyLoopbackHosts(handler))
}
