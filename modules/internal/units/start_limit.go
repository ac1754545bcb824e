package services

import (
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
)

// systemd refuses to start a unit more than a few times in an interval, by default five times in ten seconds. That is
// meant for a unit that keeps crashing. A play that restarts a healthy one stays below it under Ansible only by being slow.

// longestOutrunInterval divides the limits that a play meets by its speed from those that are meant to ration restarts.
const longestOutrunInterval = 5 * time.Minute

// forgetStarts resets the count of the unit's starts, and of the services that restart with it, if they are healthy.
func (u *unit) forgetStarts() {
	if u.Check {
		return
	}
	var names []string
	for _, status := range append(u.followers(), u.status) {
		if hasStarted(status) && isHealthy(status) && hasShortInterval(status) {
			names = append(names, status.Text("Id"))
		}
	}
	if len(names) > 0 {
		// If this fails, the limit stands as it would have.
		u.systemctl.With("reset-failed", "--").Do(host.ServiceChange{Name: u.name, Action: "reset-failed"}, names...)
	}
}

// followers gives the properties of the services that systemd restarts together with the unit.
func (u *unit) followers() (statuses []*value.Dict) {
	names := strings.Fields(u.status.Text("ConsistsOf") + " " + u.status.Text("RequiredBy") + " " + u.status.Text("BoundBy"))
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".service") })
	if len(names) == 0 {
		return nil
	}
	for properties := range strings.SplitSeq(u.systemctl.With("show", "--").Ask(names...).Stdout, "\n\n") {
		status := value.NewDict(0)
		readProperties(properties, status)
		statuses = append(statuses, status)
	}
	return statuses
}

func hasStarted(status *value.Dict) bool {
	return !slices.Contains([]string{"", "0"}, status.Text("InactiveExitTimestampMonotonic"))
}

func isHealthy(status *value.Dict) bool {
	return slices.Contains([]string{"active", "inactive"}, status.Text("ActiveState")) &&
		slices.Contains([]string{"", "success"}, status.Text("Result")) &&
		slices.Contains([]string{"", "0"}, status.Text("NRestarts"))
}

func hasShortInterval(status *value.Dict) bool {
	span := status.Text("StartLimitIntervalUSec") // such as "1min 30s"
	if span == "" {
		span = status.Text("StartLimitInterval") + "us" // before systemd 235
	}
	interval, err := time.ParseDuration(strings.NewReplacer("min", "m", " ", "").Replace(span))
	return err == nil && interval > 0 && interval <= longestOutrunInterval
}
