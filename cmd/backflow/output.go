package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"
	"golang.org/x/term"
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
	encoder := json.NewEncoder(o)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// line prints one line, in a colour unless that is 0. Nothing in it can steer the terminal.
func (o *output) line(colour int, format string, args ...any) {
	text := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...))
	if o.colour && colour != 0 {
		text = fmt.Sprintf("\x1b[%dm%s\x1b[0m", colour, text)
	}
	_, _ = fmt.Fprintln(o, text)
}

// unified is the diff of two texts. An empty one stands for an object that is not there.
func unified(fromLabel, toLabel, from, to string) string {
	return udiff.Unified(oneLine(fromLabel), oneLine(toLabel), from, to)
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

// progress prints how work is going to stderr, once it has taken a second, until
// stop is called. Describe is called from another goroutine.
func progress(describe func() string) (stop func()) {
	done := make(chan struct{})
	var printing sync.WaitGroup
	printing.Go(func() {
		for pause := time.Second; ; {
			select {
			case <-done:
				return
			case <-time.After(pause):
			}
			if !isTerminal(os.Stderr) {
				pause = 10 * time.Second
				note("%s", describe())
				continue
			}
			fmt.Fprintf(os.Stderr, "\r\x1b[K%s", oneLine(describe()))
			if pause == time.Second {
				pause = 200 * time.Millisecond
				defer fmt.Fprint(os.Stderr, "\r\x1b[K")
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		printing.Wait()
	})
}

// doing is progress that has only a name.
func doing(format string, args ...any) (stop func()) {
	started := time.Now()
	return progress(func() string {
		return fmt.Sprintf(format, args...) + fmt.Sprintf(" (%.0f s)", time.Since(started).Seconds())
	})
}

func andMore(count int) string {
	if count <= 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", count)
}
