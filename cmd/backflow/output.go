package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/backflow-hub/backflow/internal/escape"
)

// The colours, as a terminal numbers them.
const (
	bold   = 1
	red    = 31
	green  = 32
	yellow = 33
	cyan   = 36
)

// output is where a command prints its result, as text or as JSON.
type output struct {
	io.Writer
	format string
	colour bool
}

func (o *output) bind(cmd *cobra.Command) {
	o.Writer, o.format, o.colour = os.Stdout, "text", isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""
	cmd.Flags().VarP(o, "output", "o", "text or json")
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"text", "json"}, cobra.ShellCompDirectiveNoFileComp))
}

func (o *output) String() string { return o.format }

func (o *output) Type() string { return "format" }

func (o *output) Set(format string) error {
	if o.format = strings.ToLower(format); o.format != "text" && o.format != "json" {
		return errors.New("it is text or json")
	}
	return nil
}

func (o *output) isJSON() bool { return o.format == "json" }

func (o *output) writeJSON(v any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(o, escape.JSON(encoded.String()))
	return err
}

// line prints one line, in a colour unless that is 0. Nothing in it can steer the terminal.
func (o *output) line(colour int, format string, args ...any) {
	text := strings.ReplaceAll(escape.Text(fmt.Sprintf(format, args...)), "\n", `\n`)
	if o.colour && colour != 0 {
		text = fmt.Sprintf("\x1b[%dm%s\x1b[0m", colour, text)
	}
	_, _ = fmt.Fprintln(o, text)
}

// unified is the diff of two texts. An empty one stands for an object that is not there.
func unified(fromLabel, toLabel, from, to string) string {
	return udiff.Unified(escape.Line(fromLabel), escape.Line(toLabel), from, to)
}

func (o *output) diff(text string) {
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		colour := map[string]int{"-": red, "+": green, "@": cyan}[line[:min(1, len(line))]]
		if i < 2 {
			colour = bold
		}
		o.line(colour, "%s", line)
	}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// note tells the user something that is not part of the result.
func note(format string, args ...any) {
	(&output{Writer: os.Stderr}).line(0, format, args...)
}

func andMore(count int) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count)
}
