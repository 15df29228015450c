package main

import (
	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/internal/repository"
)

// cacheFlag is the folder in which a command keeps a history's index, and its copy of a branch on a Git host.
type cacheFlag struct{ dir string }

func (f *cacheFlag) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "cache-dir", "", "folder that keeps the history for the next run, or "+
		repository.NoCache+" (default: "+repository.CacheVariable+", or backflow in your cache folder)")
	_ = cmd.MarkFlagDirname("cache-dir")
}
