package main

import (
	"fmt"

	"github.com/backflow-hub/backflow/engine/restore"
	"github.com/backflow-hub/backflow/internal/escape"
)

type restoreJSON struct {
	Commit    string     `json:"commit"`
	Server    string     `json:"server"`
	DryRun    bool       `json:"dryRun"`
	Steps     []stepJSON `json:"steps"`
	Unchanged int        `json:"unchanged"`
}

type stepJSON struct {
	objectJSON
	Action restore.Action `json:"action"`
	Runs   bool           `json:"runsAgain,omitempty"`
	Error  string         `json:"error,omitempty"`
}

func showPlan(out *output, plan *restore.Plan, unchanged int) {
	colours := map[restore.Action]int{restore.Create: green, restore.Update: yellow, restore.Replace: red, restore.Delete: red}
	counts := map[restore.Action]int{}
	var jobs, refused []*restore.Step
	for _, s := range plan.Steps {
		switch {
		case s.Err != nil:
			refused = append(refused, s)
			continue
		case s.RunsAJob():
			jobs = append(jobs, s)
		default:
			out.line(colours[s.Action], "  %-7s %s", s.Action, s.ID)
		}
		if s.Doubt != nil {
			out.line(red, "          may fail: %s", escape.Message(s.Doubt.Error()))
		}
		counts[s.Action]++
	}
	if len(jobs) > 0 {
		out.line(bold, "These Jobs will run again; --skip-jobs leaves them out:")
	}
	for _, s := range jobs {
		out.line(colours[s.Action], "  %-7s %s", s.Action, s.ID)
	}
	if len(refused) > 0 {
		out.line(bold, "These will be left as they are:")
	}
	for _, s := range refused {
		out.line(0, "  %s: %s", s.ID, escape.Message(s.Err.Error()))
	}
	out.line(0, "Plan: %d to create, %d to update, %d to replace, %d to delete, %d unchanged.",
		counts[restore.Create], counts[restore.Update], counts[restore.Replace], counts[restore.Delete], unchanged)
}

func (r *restoreFlags) summarize(text *output, plan *restore.Plan, result restoreJSON) (err error) {
	failed := 0
	for _, s := range plan.Steps {
		step := stepJSON{objectJSON: objectOf(s.ID), Action: s.Action, Runs: s.RunsAJob()}
		if s.Err != nil {
			if failed, step.Error = failed+1, s.Err.Error(); !r.dryRun {
				text.line(red, "Failed to %s %s: %s", s.Action, s.ID, escape.Message(step.Error))
			}
		}
		result.Steps = append(result.Steps, step)
	}
	switch {
	case r.out.isJSON():
		err = r.out.writeJSON(result)
	case r.dryRun:
		text.line(0, "This was a dry run; nothing was written.")
	case len(plan.Steps) == 0:
		text.line(0, "There is nothing to do.")
	default:
		text.line(0, "Restored %d of %d.", len(plan.Steps)-failed, len(plan.Steps))
	}
	if failed > 0 {
		return fmt.Errorf("%d object(s) are not as Git has them", failed)
	}
	return err
}
