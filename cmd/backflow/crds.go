package main

import (
	"io/fs"

	"github.com/spf13/cobra"

	chart "github.com/backflow-hub/backflow/charts/backflow"
)

func newCRDsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "crds",
		Short:   "Print this version's CustomResourceDefinitions",
		Example: "  backflow crds | kubectl apply --server-side --force-conflicts -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fs.WalkDir(chart.CRDs, ".", func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				// Each generated file starts with a document separator.
				data, err := chart.CRDs.ReadFile(path)
				if err == nil {
					_, err = cmd.OutOrStdout().Write(data)
				}
				return err
			})
		},
	}
}
