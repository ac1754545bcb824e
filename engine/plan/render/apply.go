package render

import (
	"fmt"
	"strings"

	"goplay/engine/plan"
)

// Applied is the end of `goplay apply`: the tasks that the plan had left open, and that changed something.
func Applied(changed []*plan.Task) string {
	if len(changed) == 0 {
		return "No command or undecided task reported a change.\n"
	}
	lines := taskLines(&plan.Report{Tasks: changed}, having(plan.Changed))
	return "Commands and undecided tasks that reported a change\n" + strings.Join(lines, "\n") + "\n"
}

// Failures lists the tasks that would fail, and the hosts that can't be reached.
func Failures(r *plan.Report) string {
	return "These would fail now:\n" + strings.Join(taskLines(r, having(plan.Failed, plan.Unreachable)), "\n")
}

// Differences lists the first ways in which a plan differs from a saved one.
func Differences(differences []string) string {
	const shown = 50
	var lines []string
	for _, difference := range differences[:min(shown, len(differences))] {
		lines = append(lines, "* "+oneLine(difference))
	}
	if len(differences) > shown {
		lines = append(lines, fmt.Sprintf("and %d more", len(differences)-shown))
	}
	return strings.Join(lines, "\n")
}
