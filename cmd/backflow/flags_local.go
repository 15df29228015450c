package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/local"
)

// localFlags are those of the commands that offer the history's views with no hub: ui, mcp and images.
type localFlags struct {
	repo      repoFlags
	cache     cacheFlag
	sensitive []string
	// cluster is empty once it has chosen a FleetMirror's target. Otherwise it is for the command to use.
	cluster string
	// checks is nil for a command that runs none.
	checks *checkFlags
}

func (f *localFlags) bind(cmd *cobra.Command) {
	f.repo.bind(cmd)
	f.cache.bind(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.cluster, "cluster", "", "with a FleetMirror as --target, the cluster whose folder to read")
	flags.StringSliceVar(&f.sensitive, "additional-sensitive-resources", nil,
		"types whose values to mask like a Secret's, as resource or group/resource")
}

// bindChecks adds the flags of backflow check.
func (f *localFlags) bindChecks(cmd *cobra.Command) {
	f.checks = &checkFlags{}
	f.checks.bind(cmd)
}

// buildChecks returns nil if no check is asked for.
func (f *localFlags) buildChecks() (*local.Checks, error) {
	if f.checks == nil {
		return nil, nil
	}
	checks, exceptions, err := f.checks.build(f.sensitive)
	switch {
	case err != nil:
		return nil, err
	case f.checks.isSet():
		return &local.Checks{Checks: checks, Exceptions: exceptions, Mirrored: f.checks.mirrored}, nil
	case f.checks.exceptionsFile != "" || len(f.checks.mirrored) > 0:
		return nil, errors.New("--exceptions and --mirrored need a check, such as --pod-security or --references")
	}
	return nil, nil
}

// refuseCluster is for a command that has no use of its own for --cluster.
func (f *localFlags) refuseCluster() error {
	if f.cluster != "" {
		return errors.New("--cluster only chooses a folder of the FleetMirror that --target names; " +
			"to show one cluster's folder, use --path")
	}
	return nil
}

// open returns while the index may still be filling. The caller must close the history.
func (f *localFlags) open(ctx context.Context) (*local.History, error) {
	sensitive, err := parseSensitiveTypes(f.sensitive)
	if err != nil {
		return nil, err
	}
	checks, err := f.buildChecks()
	if err != nil {
		return nil, err
	}
	repo, err := f.repo.open(ctx)
	if err != nil {
		return nil, err
	}
	stop := f.repo.showActivity("Reading the repository")
	defer stop()
	return local.Open(ctx, repo, local.Options{
		CacheDir: f.cache.dir, Sensitive: sensitive, Flags: f.restoreFlags(), Checks: checks,
		Note: func(note string) {
			stop()
			notef("%s.", escape.Message(note))
		},
	})
}

// restoreFlags are those that a restore needs too. Its files are absolute, because it may run in another folder.
func (f *localFlags) restoreFlags() (words []string) {
	credentials := f.repo.credentials
	for _, flag := range []struct{ name, file string }{
		{"--ssh-key", credentials.SSHKeyFile},
		{"--known-hosts", credentials.KnownHostsFile},
		{"--ssh-config", credentials.SSHConfigFile},
	} {
		if flag.file == "" {
			continue
		}
		if absolute, err := filepath.Abs(flag.file); err == nil && flag.file != "none" {
			flag.file = absolute
		}
		words = append(words, flag.name, flag.file)
	}
	return words
}
