package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/view"
)

type imagesCommand struct {
	localFlags
	out        output
	namespaces []string
	kinds      []string
	differing  bool
	list       bool
}

func newImagesCommand() *cobra.Command {
	c := &imagesCommand{}
	cmd := &cobra.Command{
		Use:   "images [TEXT]",
		Short: "Show which image and which Helm chart runs on which cluster",
		Long: `Print the containers of all workloads under --path, with a column for each cluster.
Each cell has the image, and how long ago it was set. A * marks an image that is not
the one which more than half of the clusters run. TEXT is searched for in the names
of workloads, containers, images and charts. It reads only Git, and needs no cluster.

If Helm releases are mirrored, a second table has each one's chart version.`,
		Example: `  # The whole matrix
  backflow images --repo .

  # Where two clusters run different images in one namespace
  backflow images --repo . --cluster east,west -n shop --differing

  # Which chart version is where
  backflow images --repo . --kind helmrelease

  # Where nginx runs, with a line for each cluster that says who set it
  backflow images nginx --repo git@git.example.com:ops/fleet.git --list`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			c.out.writer = cmd.OutOrStdout()
			return c.run(cmd.Context(), args)
		},
	}
	c.bind(cmd)
	c.out.bind(cmd)
	flags := cmd.Flags()
	flags.Lookup("cluster").Usage = "only these clusters, with commas between them; " +
		"with a FleetMirror, the cluster whose folder to read"
	flags.StringSliceVarP(&c.namespaces, "namespace", "n", nil, "only workloads in these namespaces")
	flags.StringSliceVar(&c.kinds, "kind", nil, "only workloads of these types, such as deploy or helmrelease")
	flags.BoolVar(&c.differing, "differing", false, "only what has more than one image or chart version")
	flags.BoolVar(&c.list, "list", false, "print a line for each container on each cluster, and not the matrix")
	return cmd
}

func (c *imagesCommand) run(ctx context.Context, args []string) error {
	if c.list && c.out.isJSON() {
		return errors.New("--list is a form of text, and cannot be combined with --output json")
	}
	query, err := view.ParseImagesQuery(url.Values{
		"cluster": {c.cluster}, "namespace": c.namespaces, "kind": c.kinds, "q": args,
		"differing": {strconv.FormatBool(c.differing)},
	}, time.Now())
	if err != nil {
		return withImagesFlagName(err)
	}
	query.Limit = view.AllRows
	images, err := c.read(ctx, query)
	if err != nil {
		return err
	}

	switch {
	case c.out.isJSON():
		err = c.out.printJSON(images)
	case c.list:
		err = cmp.Or(printImageList(c.out.writer, images), printReleaseList(c.out.writer, images))
	default:
		now := time.Now()
		err = cmp.Or(printImageMatrix(c.out.writer, images, now), printReleaseMatrix(c.out.writer, images, now))
	}
	for _, note := range slices.Concat(images.Warnings, images.Notes) {
		notef("%s", note)
	}
	if !c.out.isJSON() {
		notef("%s", imagesSummary(images, query, !c.list))
	}
	return err
}

func (c *imagesCommand) read(ctx context.Context, query view.ImagesQuery) (view.Images, error) {
	history, err := c.open(ctx)
	if err != nil {
		return view.Images{}, err
	}
	defer history.Close()
	defer showActivity("Reading the history")()
	// The oldest commit may be the one that set an image, or that names a cluster.
	if err := history.WaitUntilIndexed(ctx); err != nil {
		return view.Images{}, err
	}
	access := history.Access()
	images, err := view.ReadImages(ctx, access, query)
	if errors.Is(err, view.ErrNotFound) {
		if choices, listErr := view.ReadChoices(ctx, access); listErr == nil {
			err = fmt.Errorf("--cluster: %w; the folder has %s", err, phrase.Abridge(choices.Clusters, 10))
		}
	}
	return images, err
}

// withImagesFlagName rewords an error that starts with the name of a parameter.
func withImagesFlagName(err error) error {
	if cause, isText := strings.CutPrefix(err.Error(), "q:"); isText {
		return errors.New("TEXT:" + cause)
	}
	return fmt.Errorf("--%w", err)
}
