package main

import (
	"fmt"
	"strings"

	"github.com/backflow-hub/backflow/internal/escape"
	"github.com/backflow-hub/backflow/internal/phrase"
	"github.com/backflow-hub/backflow/internal/view"
)

// printOmissions lists what diff or restore left out on purpose. Encrypted values and failures are not among that.
func printOmissions(out *output, omissions view.Omissions) {
	var skipped, unverified, fields []string
	for _, s := range omissions.Skipped {
		skipped = append(skipped, fmt.Sprintf("%s: %s", s.ID, s.Reason))
	}
	for _, u := range omissions.Unverified {
		if len(u.Variables) > 0 {
			unverified = append(unverified, fmt.Sprintf("%s: ${%s}", u.ID, strings.Join(u.Variables, "}, ${")))
		}
		if u.Cause != "" {
			unverified = append(unverified, fmt.Sprintf("%s: %s", u.ID, u.Cause))
		}
	}
	for _, f := range omissions.ControllerFields {
		fields = append(fields, fmt.Sprintf("%s: %s, owned by %s", f.ID, f.Field, f.Manager))
	}
	printSection(out, "These are skipped; to restore one that Git has, name it as TYPE/NAME:", skipped)
	printSection(out, "These are unverified; a variable keeps its live value, unless --var gives one:", unverified)
	printSection(out, "These fields are left to their controllers, unless you pass --controller-fields:", fields)
}

func printFailures(out *output, failures []view.Failure) {
	printSection(out, "These could not be compared:", failureLines(failures))
}

func failureLines(failures []view.Failure) []string {
	var lines []string
	for _, failure := range failures {
		var names []string
		for _, object := range failure.Objects {
			names = append(names, object.ID.String())
		}
		line := escape.Message(failure.Error)
		if len(names) > 0 {
			line = phrase.Abridge(names, 3) + ": " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// failureError sums up the failures, of which there must be at least one.
func failureError(failures []view.Failure) error {
	return fmt.Errorf("not everything could be compared: %s%s", failures[0].Error, phrase.AndMore(len(failures)-1))
}

func printSection(out *output, heading string, lines []string) {
	if len(lines) > 0 {
		out.linef(bold, "%s", heading)
	}
	for _, line := range lines {
		out.linef(plain, "  %s", line)
	}
}
