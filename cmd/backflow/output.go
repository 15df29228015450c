package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/backflow-hub/backflow/internal/escape"
)

// style is how a line looks. The values are those of a terminal's escape codes.
type style int

const (
	plain  style = 0
	bold   style = 1
	red    style = 31
	green  style = 32
	yellow style = 33
	cyan   style = 36
)

// outputFormat is the value of --output.
type outputFormat string

const (
	textFormat outputFormat = "text"
	jsonFormat outputFormat = "json"
)

func (f *outputFormat) String() string { return string(*f) }

func (f *outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(value string) error {
	format := outputFormat(strings.ToLower(value))
	if format != textFormat && format != jsonFormat {
		return errors.New("it is text or json")
	}
	*f = format
	return nil
}

// output prints a command's result. It escapes all that it prints, so that no name or message can steer the terminal.
type output struct {
	writer io.Writer
	format outputFormat
	styled bool
}

// bind adds --output, and makes the output go to stdout.
func (o *output) bind(cmd *cobra.Command) {
	o.format = textFormat
	o.bindFormat(cmd, &o.format, string(textFormat), string(jsonFormat))
}

// bindFormat is bind for a command that has formats of its own.
func (o *output) bindFormat(cmd *cobra.Command, format pflag.Value, names ...string) {
	o.writer = os.Stdout
	o.styled = isTerminal(os.Stdout) && os.Getenv("NO_COLOR") == ""
	last := len(names) - 1
	cmd.Flags().VarP(format, "output", "o", strings.Join(names[:last], ", ")+" or "+names[last])
	completeWith(cmd, "output", names...)
}

func (o *output) isJSON() bool { return o.format == jsonFormat }

func (o *output) printJSON(value any) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(o.writer, escape.JSON(encoded.String()))
	return err
}

// linef prints exactly one line.
func (o *output) linef(look style, format string, args ...any) {
	text := strings.ReplaceAll(escape.Text(fmt.Sprintf(format, args...)), "\n", `\n`)
	if o.styled && look != plain {
		text = fmt.Sprintf("\x1b[%dm%s\x1b[0m", look, text)
	}
	_, _ = fmt.Fprintln(o.writer, text)
}

// printDiff prints a unified diff.
func (o *output) printDiff(diff string) {
	const headerLines = 2
	for i, line := range strings.Split(strings.TrimSuffix(diff, "\n"), "\n") {
		look := plain
		switch {
		case i < headerLines:
			look = bold
		case strings.HasPrefix(line, "-"):
			look = red
		case strings.HasPrefix(line, "+"):
			look = green
		case strings.HasPrefix(line, "@"):
			look = cyan
		}
		o.linef(look, "%s", line)
	}
}

// notef prints a line to stderr. It is for what the user should know, but is not the command's result.
func notef(format string, args ...any) {
	stderr := output{writer: os.Stderr}
	stderr.linef(plain, format, args...)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// completeWith makes the shell offer a fixed list of values for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
