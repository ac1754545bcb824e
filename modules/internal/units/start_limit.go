package units

import (
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/tool"
)

// systemd refuses to start a unit more than a few times in an interval, by default five times in ten seconds. That is
// meant for a unit that keeps crashing. A play that restarts a healthy one stays below it under Ansible only by being slow.

// longestOutrunInterval divides the limits that a play meets by its speed from those that are meant to ration restarts.
const longestOutrunInterval = 5 * time.Minute

// ForgetStarts resets the count of a unit's starts, and of the services that restart with it, if they are healthy.
// Unit is its properties.
func ForgetStarts(systemctl tool.Tool, unit *value.Dict) {
	var names []string
	for _, status := range append(followers(systemctl, unit), unit) {
		if hasStarted(status) && isHealthy(status) && hasShortInterval(status) {
			names = append(names, status.Text("Id"))
		}
	}
	if len(names) > 0 {
		// If this fails, the limit stands as it would have.
		systemctl.With("reset-failed", "--").Do(host.ServiceChange{Name: unit.Text("Id"), Action: "reset-failed"}, names...)
	}
}

// followers gives the properties of the services that systemd restarts together with the unit.
func followers(systemctl tool.Tool, unit *value.Dict) []*value.Dict {
	names := strings.Fields(unit.Text("ConsistsOf") + " " + unit.Text("RequiredBy") + " " + unit.Text("BoundBy"))
	return show(systemctl, slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".service") }))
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
