package actor

import (
	"strings"

	"github.com/backflow-hub/backflow/engine/manifest"
)

// sharedTool matches the field managers of commands that people and pipelines both run, and the API server's own names
// for a manager that it does not know.
var sharedTool = anyOf(
	`^(helm|flux|kapp|unknown|before-first-apply|ancient-changes)$`, `^(terraform|pulumi|ansible)`,
)

// kindOfTools is Person if any tool is a person's, so that a hand edit does not hide among other changes.
func kindOfTools(managers []string) Kind {
	controllers := 0
	for _, manager := range managers {
		switch kindOfTool(manager) {
		case Person:
			return Person
		case Controller:
			controllers++
		}
	}
	if controllers > 0 && controllers == len(managers) {
		return Controller
	}
	return Unknown
}

// kindOfTool takes a name that it does not know for a person's, as the mirror does when it looks for hand edits.
func kindOfTool(manager string) Kind {
	switch {
	case strings.HasPrefix(manager, "kubectl"), manager == manifest.RestoreManager:
		return Person
	case sharedTool.MatchString(strings.ToLower(manager)):
		return Unknown
	case manifest.IsController(manager), manifest.IsApplier(manager):
		return Controller
	}
	return Person
}
