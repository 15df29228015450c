package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/backflow-hub/backflow/internal/rewrite"
)

// rewriteFlags change a folder's objects before they are compared.
type rewriteFlags struct {
	mapEntries []string
	patchFiles []string
}

func (f *rewriteFlags) bindRewrite(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.mapEntries, "map", nil,
		"rename a storage-class, an ingress-class, a registry or a host in the folder's objects, as KIND:OLD=NEW")
	flags.StringArrayVar(&f.patchFiles, "patch", nil, "file with Kustomize patches for the folder's objects")
	_ = cmd.RegisterFlagCompletionFunc("map", cobra.FixedCompletions(
		[]string{"storage-class:", "ingress-class:", "registry:", "host:"},
		cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
}

func (f *rewriteFlags) readRewriteRules() (rules rewrite.Rules, err error) {
	if rules.Map, err = rewrite.ParseMap(f.mapEntries); err != nil {
		return rewrite.Rules{}, fmt.Errorf("--map: %w", err)
	}
	for _, file := range f.patchFiles {
		patches, err := readPatches(file)
		if err != nil {
			return rewrite.Rules{}, fmt.Errorf("--patch: %w", err)
		}
		rules.Patches = append(rules.Patches, patches...)
	}
	return rules, nil
}

func readPatches(name string) ([]rewrite.Patch, error) {
	file, err := os.Open(name) //nolint:gosec // The user names the file.
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// PowerShell writes UTF-16, with a byte order mark.
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, rewrite.MaxPatchSize+1))
	if err != nil {
		return nil, err
	}
	return rewrite.ParsePatches(name, string(text))
}
