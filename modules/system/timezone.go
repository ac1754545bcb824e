package system

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/tool"
)

func timezoneModule() *module.Module {
	return &module.Module{Run: runTimezone, Spec: module.Spec{
		Name: "community.general.timezone", Summary: "Set the time zone, and the hardware clock's", CheckMode: true,
		Traits: module.Traits{
			Preview:      module.PreviewSetting,
			ChangesFacts: []string{"ansible_date_time"},
			SettingFiles: module.FixedFiles("/etc/localtime", "/etc/timezone", "/etc/adjtime", "/var/cache/debconf"),
		},
		Params: []module.Param{
			{Name: "name", Doc: "The zone, such as Europe/Paris."},
			{Name: "hwclock", Aliases: []string{"rtc"}, Choices: []any{"local", "UTC"}, Doc: "Which time the hardware clock keeps."},
		},
		Rules: module.Rules{RequiredOneOf: [][]string{{"hwclock", "name"}}},
	}}
}

const zoneFolder, localTime = "/usr/share/zoneinfo/", "/etc/localtime"

// clock reads and changes the settings `name` and `hwclock`. A change is described for the task's message.
type clock interface {
	get(setting, wanted string) string
	set(setting, wanted string) (string, error)
}

func runTimezone(ctx context.Context, call *module.Call) (*value.Dict, error) {
	if name := call.Args.String("name"); call.Args.Given("name") && !hostfs.IsFile(call.Host, zoneFolder+name) {
		return nil, module.Failf(nil, "Error message:\ngiven timezone \"%s\" is not available", name)
	}
	var c clock = fileClock{inspect.Files{Host: call.Host}, ctx, call}
	if timedatectl, found := tool.Find(ctx, call, "timedatectl"); found {
		if status, err := timedatectl.Untranslated().Answer("status"); err == nil {
			c = systemdClock{timedatectl, status}
		}
	}
	before, after := value.NewDict(2), value.NewDict(2)
	var done []string
	for _, setting := range []string{"hwclock", "name"} {
		if !call.Args.Given(setting) {
			continue
		}
		wanted := call.Args.String(setting)
		before.Set(setting, c.get(setting, wanted))
		after.Set(setting, wanted)
		host.Preview(call.Host, host.Setting{Aspect: setting, Before: before.Text(setting), After: wanted})
		if before.Text(setting) != wanted && !call.Check {
			message, err := c.set(setting, wanted)
			if err != nil {
				return nil, err
			}
			done = append(done, message)
		}
	}
	result := value.DictOf("changed", !value.Equal(before, after), "diff", value.DictOf("before", before, "after", after))
	if len(done) > 0 {
		result.Set("msg", strings.Join(done, "\n"))
	}
	return result, nil
}

func executed(program tool.Tool) (string, error) {
	return "executed `" + strings.Join(program.Argv(), " ") + "`", program.Must(nil)
}

type systemdClock struct {
	timedatectl tool.Tool
	status      string
}

func (c systemdClock) get(setting, _ string) string {
	if setting == "name" {
		zone, _ := inspect.After(c.status, "Time zone:")
		return inspect.Field(zone, 0)
	}
	if local, _ := inspect.After(c.status, "RTC in local TZ:"); local == "yes" {
		return "local"
	}
	return "UTC"
}

func (c systemdClock) set(setting, wanted string) (string, error) {
	if setting == "name" {
		return executed(c.timedatectl.With("set-timezone", wanted))
	}
	return executed(c.timedatectl.With("set-local-rtc", map[string]string{"local": "yes", "UTC": "no"}[wanted]))
}

// fileClock is for hosts where systemd doesn't run.
type fileClock struct {
	inspect.Files
	ctx  context.Context
	call *module.Call
}

func (c fileClock) debian() bool { return c.Has("dpkg-reconfigure") }

// record says where the distribution notes a setting: in a variable of a file, or as the whole file.
func (c fileClock) record(setting string) (file, variable string) {
	switch {
	case setting == "hwclock" && c.debian():
		return "/etc/default/rcS", "UTC"
	case setting == "hwclock":
		return "/etc/sysconfig/clock", "UTC"
	case c.debian() || c.Exists("/etc/alpine-release") || c.Exists("/etc/gentoo-release"):
		return "/etc/timezone", ""
	case strings.Contains(strings.ToLower(c.Text("/etc/os-release")), "suse"):
		return "/etc/sysconfig/clock", "TIMEZONE"
	}
	return "/etc/sysconfig/clock", "ZONE"
}

func (c fileClock) get(setting, wanted string) string {
	file, variable := c.record(setting)
	noted := c.Text(file)
	if variable != "" {
		noted = c.Assignments(file)[variable]
	}
	if setting == "hwclock" {
		if stated := map[string]string{"yes": "UTC", "no": "local"}[noted]; stated != wanted {
			return cmp.Or(stated, "n/a")
		} else if strings.HasSuffix(c.Text("/etc/adjtime"), "LOCAL") {
			return "local"
		}
		return "UTC"
	}
	// The note counts for nothing unless the C library's file agrees with it.
	if noted != wanted || c.Text(localTime) == c.Text(zoneFolder+wanted) {
		return cmp.Or(noted, "n/a")
	}
	_, linked, _ := strings.Cut(c.Link(localTime), "zoneinfo/")
	return cmp.Or(linked, "n/a")
}

func (c fileClock) set(setting, wanted string) (string, error) {
	file, variable := c.record(setting)
	replaced := 0
	if variable == "" && c.Text(file) != "" || c.Assignments(file)[variable] != "" {
		replaced = 1
	}
	message := fmt.Sprintf("Added 1 line and deleted %d line(s) on %s", replaced, file)
	var err error
	switch {
	case setting == "hwclock":
		ran, err := c.setHardwareClock(file, wanted == "local")
		return message + "\n" + ran, err
	case variable == "":
		err = writeThrough(c.Host, file, wanted+"\n")
	default:
		err = assign(c.Host, file, variable, `"`+wanted+`"`)
	}
	if err != nil {
		return "", err
	}
	return message, c.installZone(zoneFolder + wanted)
}

func (c fileClock) setHardwareClock(file string, local bool) (string, error) {
	hwclock, err := tool.Require(c.ctx, c.call, "hwclock")
	if err != nil {
		return "", err
	}
	ran, err := executed(hwclock.With("--systohc").WithIf(local, "--localtime").WithIf(!local, "--utc"))
	if err != nil {
		return "", err
	}
	return ran, assign(c.Host, file, "UTC", map[bool]string{true: "no", false: "yes"}[local])
}

func (c fileClock) installZone(zone string) error {
	if !c.debian() && hostfs.IsFile(c.Host, localTime) && c.Link(localTime) == "" {
		data, err := c.Host.ReadFile(zone)
		if err != nil {
			return err
		}
		return writeThrough(c.Host, localTime, string(data))
	}
	const fresh = localTime + ".new"
	_ = c.Host.Remove(fresh) // left by a run that was cut short, if there at all
	if err := c.Host.Symlink(zone, fresh); err != nil {
		return err
	}
	if err := c.Host.Rename(fresh, localTime); err != nil {
		return err
	}
	if reconfigure, found := tool.Find(c.ctx, c.call, "dpkg-reconfigure"); found {
		return reconfigure.Must(nil, "--frontend", "noninteractive", "tzdata")
	}
	return nil
}
