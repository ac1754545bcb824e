package packages

import (
	"regexp"
	"sync"

	"goplay/internal/sdk/host"
)

// plannedOperands makes a simulation of apt-get's start from the packages that a plan has before it.
func plannedOperands(h host.Host) (operands []string) {
	for _, step := range host.PlannedPackages(h) {
		if step.Verb == host.Remove {
			operands = append(operands, step.Name+"-")
		} else {
			operands = append(operands, step.Name+"+")
		}
	}
	return operands
}

// simulatedStep matches "Inst name [old] (new origin)", "Remv name [old]" and "Purg name".
var simulatedStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Inst|Remv|Purg) (\S+)(?: \[([^\]]+)\])?(?: \((\S+))?`)
})

// simulatedSteps reads what `apt-get --simulate` printed.
func simulatedSteps(output string) (steps []host.PackageStep) {
	for _, line := range lines(output) {
		match := simulatedStep().FindStringSubmatch(line)
		switch {
		case match == nil:
		case match[1] == "Inst":
			steps = append(steps, debStep(match[2], match[3], match[4]))
		default:
			steps = append(steps, host.PackageStep{Verb: host.Remove, Name: match[2], From: match[3]})
		}
	}
	return steps
}

func debStep(name, from, to string) host.PackageStep {
	return installStep(name, from, to, from != "" && compareDebVersions(to, from) < 0)
}
