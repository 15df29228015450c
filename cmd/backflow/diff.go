package main

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/engine/folder"
	"github.com/backflow-hub/backflow/engine/manifest"
	"github.com/backflow-hub/backflow/engine/restore"
)

// errDifferent is no failure. It only sets the exit code.
var errDifferent = errors.New("there are differences")

type diffFlags struct {
	compareFlags
	against                    string
	showSecrets, skipEncrypted bool
}

func newDiffCommand() *cobra.Command {
	d := &diffFlags{}
	cmd := &cobra.Command{
		Use:   "diff [TYPE[/NAME]...]",
		Short: "Compare a folder in Git with a live cluster, or with another folder",
		Long: "Compare a folder in Git with a live cluster, as a unified diff of clean YAML from Git to the cluster.\n" +
			"It shows what is changed, what is missing from the cluster, and the cluster's extra objects of the\n" +
			"folder's types and namespaces.\n\nThe exit code is 0 for no difference, 1 for some, and 2 for an error.",
		Example: "  backflow diff --repo ./mirror --path clusters/east --context east\n" +
			"  backflow diff deploy/api -n shop --repo ./mirror --path clusters/east --at 2h\n" +
			"  backflow diff --repo ./mirror --path clusters/east --against clusters/west",
		RunE: func(cmd *cobra.Command, args []string) error { return d.run(cmd.Context(), args) },
	}
	d.bind(cmd)
	cmd.Flags().StringVar(&d.against, "against", "", "compare with this folder of the same commit, and not with a cluster")
	cmd.Flags().BoolVar(&d.showSecrets, "show-secrets", false, "print the values of Secrets")
	cmd.Flags().BoolVar(&d.skipEncrypted, "skip-encrypted", false, "take it for no error that values cannot be compared for want of a key")
	cmd.MarkFlagsMutuallyExclusive("against", "namespace-map")
	return cmd
}

type diffJSON struct {
	Commit      string           `json:"commit"`
	Differences []differenceJSON `json:"differences"`
	Unchanged   int              `json:"unchanged"`
	Unverified  []objectJSON     `json:"unverified"`
}

type differenceJSON struct {
	objectJSON
	State restore.State `json:"state"`
	Diff  string        `json:"diff"`
}

func (d *diffFlags) run(ctx context.Context, args []string) error {
	s, err := d.read(ctx, args)
	if err != nil {
		return err
	}
	c, sides, err := d.compare(ctx, s)
	if err != nil {
		return err
	}
	result := diffJSON{s.commit.Hash.String(), []differenceJSON{}, c.Unchanged, []objectJSON{}}
	counts := map[restore.State]int{}
	for _, difference := range c.Differences {
		ours, theirs := difference.Sides(d.showSecrets)
		text := unified(label(sides[0], difference.ID, ours), label(sides[1], difference.ID, theirs), ours, theirs)
		result.Differences = append(result.Differences, differenceJSON{objectOf(difference.ID), difference.State, text})
		if counts[difference.State]++; !d.out.isJSON() {
			d.out.diff(text)
		}
	}
	for _, id := range c.Unverified {
		result.Unverified = append(result.Unverified, objectOf(id))
	}
	if d.out.isJSON() {
		err = d.out.writeJSON(result)
	} else {
		note("%d changed, %d missing, %d extra, %d unchanged.", counts[restore.Changed], counts[restore.Missing], counts[restore.Extra], c.Unchanged)
	}
	if len(c.Unverified) > 0 {
		unverified := fmt.Sprintf("values of %s%s were not compared; %s", c.Unverified[0], andMore(len(c.Unverified)-1), keyHint)
		if len(c.Differences) == 0 && !d.skipEncrypted {
			return fmt.Errorf("nothing else differs, but the encrypted %s, or pass --skip-encrypted", unverified)
		}
		note("The encrypted %s.", unverified)
	}
	if err == nil && len(c.Differences) > 0 {
		return errDifferent
	}
	return err
}

// compare also returns what the two sides are called.
func (d *diffFlags) compare(ctx context.Context, s source) (*restore.Comparison, [2]string, error) {
	if d.against == "" {
		c, _, err := d.query(ctx, s)
		return c, [2]string{"git", "live"}, err
	}
	against, err := folder.CleanPath(d.against)
	if err != nil {
		return nil, [2]string{}, fmt.Errorf("--against: %w", err)
	}
	other, err := s.readFolder(against)
	if err != nil {
		return nil, [2]string{}, err
	}
	c, err := s.folder.Against(other, s.scope)
	return c, [2]string{s.path, against}, err
}

func label(side string, id manifest.ID, text string) string {
	name := path.Join(side, id.Namespace, id.Kind) + "/" + id.Name
	if text == "" {
		return name + " (absent)"
	}
	return name
}
