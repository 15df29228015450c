package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"github.com/backflow-hub/backflow/engine/live"
	"github.com/backflow-hub/backflow/engine/scope"
	"github.com/backflow-hub/backflow/engine/seal"
	"github.com/backflow-hub/backflow/internal/keys"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/repository"
)

// compareFlags are what diff, restore and propose share. Each starts by comparing a folder with something else.
type compareFlags struct {
	readFlags
	// rewriteFlags are bound only by the commands that have them.
	rewriteFlags
	selector         string
	excluded         []string
	namespaceMap     map[string]string
	variables        []string
	noVariables      bool
	controllerFields bool
	// keepDamaged is repository.FolderOptions.KeepDamaged.
	keepDamaged bool
	// findsHandChanges is no flag. Only diff sets it.
	findsHandChanges bool
}

func (f *compareFlags) bind(cmd *cobra.Command) {
	f.readFlags.bind(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.selector, "selector", "l", "", "only objects with these labels")
	flags.StringToStringVar(&f.namespaceMap, "namespace-map", nil,
		"take a namespace of the folder for another in the cluster, as old=new")
	f.bindObjectFlags(cmd)
}

// bindObjectFlags adds the flags that need no whole folder, and that undo has too.
func (f *compareFlags) bindObjectFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.excluded, "exclude", nil, "leave out these objects, as TYPE or TYPE/NAME")
	flags.StringArrayVar(&f.variables, "var", nil, "value of a Flux variable such as ${TAG}, as NAME=VALUE")
	flags.BoolVar(&f.noVariables, "no-vars", false, "take each ${...} for plain text, and not for a Flux variable")
	flags.BoolVar(&f.controllerFields, "controller-fields", false,
		"include the fields that a controller owns, such as an injected caBundle")
	cmd.MarkFlagsMutuallyExclusive("var", "no-vars")
}

// gitSide is the side of a comparison that is in Git. Its reader must be closed.
type gitSide struct {
	reader *repository.Reader
	opener *seal.Opener
	folder *repository.Folder
	scope  scope.Scope
	// rewriteNotes say which maps and patches matched nothing.
	rewriteNotes []string
}

func (f *compareFlags) parseScope(args []string) (scope.Scope, error) {
	inScope, err := scope.Parse(args, f.kubectl.namespaces, f.selector)
	if err != nil {
		return scope.Scope{}, err
	}
	inScope.Excluded, err = scope.ParseExcluded(f.excluded)
	return inScope, err
}

func (f *compareFlags) readGitSide(ctx context.Context, args []string) (*gitSide, error) {
	inScope, err := f.parseScope(args)
	if err != nil {
		return nil, err
	}
	variables, err := parseVariables(f.variables)
	if err != nil {
		return nil, err
	}
	rules, err := f.readRewriteRules()
	if err != nil {
		return nil, err
	}
	opener, err := keys.OpenerFromEnvironment(ctx)
	if err != nil {
		return nil, err
	}
	reader, state, err := f.readState(ctx)
	if err != nil {
		return nil, err
	}
	options := repository.FolderOptions{
		Opener: opener, KeepDamaged: f.keepDamaged, Variables: variables, NoVariables: f.noVariables,
	}
	folder, err := loadFolder(ctx, state, reader.Path, options)
	if err != nil {
		reader.Close()
		return nil, err
	}
	notes, err := rules.Apply(folder.Folder)
	if err != nil {
		reader.Close()
		return nil, err
	}
	for _, note := range notes {
		notef("Warning: %s.", note)
	}
	return &gitSide{reader: reader, opener: opener, folder: folder, scope: inScope, rewriteNotes: notes}, nil
}

// parseVariables does not quote a bad argument, since that may be a password.
func parseVariables(pairs []string) (map[string]string, error) {
	variables := map[string]string{}
	for i, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, fmt.Errorf("--var is NAME=VALUE, and number %d has no =", i+1)
		}
		if earlier, twice := variables[name]; twice && earlier != value {
			return nil, fmt.Errorf("--var gives %s two values", name)
		}
		variables[name] = value
	}
	return variables, nil
}

// loadFolder reads any folder of a state, and tells the user which of its files do not count.
func loadFolder(
	ctx context.Context, state *repository.State, path string, options repository.FolderOptions,
) (*repository.Folder, error) {
	options.Note = func(note string) { notef("%s.", note) }
	stop := showActivity("Reading " + path)
	folder, err := state.LoadFolder(ctx, path, options)
	stop()
	if err != nil {
		return nil, err
	}
	if len(folder.Unused) > 0 {
		notef("No kustomization uses %s.", phrase.Abridge(folder.Unused, 1))
	}
	if len(folder.Unread) > 0 {
		notef("Left out in %s: %s.", path, phrase.Abridge(folder.Unread, 1))
	}
	return folder, nil
}

// compareWithCluster takes what kubectlFlags.load returned. Only a restore needs isSource; see live.Query.
func (f *compareFlags) compareWithCluster(
	ctx context.Context, side *gitSide, config *rest.Config, namespace string, isSource bool,
) (*live.Comparison, error) {
	stop := showActivity("Reading " + f.kubectl.describe(config).String())
	defer stop()
	return side.folder.Compare(ctx, config, live.Query{
		Scope:            side.scope,
		Namespace:        namespace,
		IsSource:         isSource,
		Move:             f.namespaceMap,
		ControllerFields: f.controllerFields,
		HandChanges:      f.findsHandChanges,
	})
}
