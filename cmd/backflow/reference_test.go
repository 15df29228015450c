package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const referencePage = "../../docs/commands.md"

// make generate runs this with WRITE_REFERENCE set.
func TestTheCommandReferenceIsCurrent(t *testing.T) {
	root := newRootCommand()
	var connection kubeFlags
	shared := &cobra.Command{}
	connection.bind(shared)
	isShared := func(f *pflag.Flag) bool {
		other := shared.Flags().Lookup(f.Name)
		return other != nil && other.Usage == f.Usage && f.Name != "namespace"
	}
	usages := func(cmd *cobra.Command, want bool) string {
		set := pflag.NewFlagSet("", pflag.ContinueOnError)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if isShared(f) == want {
				set.AddFlag(f)
			}
		})
		return set.FlagUsagesWrapped(120)
	}

	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- make generate writes this page from the commands' own help. -->\n\n" +
		"`backflow completion bash` prints a completion script, and so do `zsh`, `fish` and `powershell`.\n\n| Command | What it does |\n|---|---|\n")
	for _, cmd := range root.Commands() {
		fmt.Fprintf(&page, "| [`%s`](#backflow-%[1]s) | %s |\n", cmd.Name(), cmd.Short)
	}
	for _, cmd := range root.Commands() {
		about := cmd.Long
		if about == "" {
			about = cmd.Short + "."
		}
		fmt.Fprintf(&page, "\n## backflow %s\n\n```text\n%s\n\n%s\n", cmd.Name(), cmd.UseLine(), about)
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\nExamples:\n%s\n", cmd.Example)
		}
		if flags := usages(cmd, false); flags != "" {
			fmt.Fprintf(&page, "\nFlags:\n%s", flags)
		}
		page.WriteString("```\n")
		if usages(cmd, true) != "" {
			page.WriteString("\nIt also takes the [connection flags](#connection-flags).\n")
		}
	}
	fmt.Fprintf(&page, "\n## Connection flags\n\nThese are kubectl's.\n\n```text\n%s```\n", usages(shared, true))

	if os.Getenv("WRITE_REFERENCE") != "" {
		if err := os.WriteFile(referencePage, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if have, _ := os.ReadFile(referencePage); string(have) != page.String() {
		t.Fatal("docs/commands.md is out of date; run make generate")
	}
}
