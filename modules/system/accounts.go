package system

import (
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/inspect"
)

// localEntry finds a name in a file such as /etc/passwd, and returns the fields of its line.
func localEntry(h host.Host, file, name string) []string {
	for _, line := range (inspect.Files{Host: h}).Lines(file) {
		if strings.HasPrefix(line, name+":") {
			return strings.Split(line, ":")
		}
	}
	return nil
}

// userNamed doesn't take a number for an id, as Host.User does.
func userNamed(h host.Host, name string) (*host.User, error) {
	user, err := h.User(name)
	if user != nil && user.Name != name && strconv.Itoa(user.UID) == name {
		return nil, nil
	}
	return user, err
}

// groupNamed doesn't take a number for an id, as Host.Group does.
func groupNamed(h host.Host, name string) (*host.Group, error) {
	group, err := h.Group(name)
	if group != nil && group.Name != name && strconv.Itoa(group.GID) == name {
		return nil, nil
	}
	return group, err
}

// usesBusyBox reports whether accounts are managed with adduser and addgroup in place of shadow's tools.
func usesBusyBox(h host.Host) bool { return hostfs.Exists(h, "/etc/alpine-release") }

// described is the change that shadow's tools make. libuser's and BusyBox's make theirs in other steps, with other defaults.
func described(change host.Change, local, busyBox bool) host.Change {
	switch {
	case busyBox:
		return host.OtherAccountChange{What: "BusyBox's account tools"}
	case local:
		return host.OtherAccountChange{What: "libuser's account tools"}
	}
	return change
}

// likelyID is the id that the account tools will pick for a new entry of the file, for a plan to show.
func likelyID(h host.Host, file, kind string, system bool) int {
	var taken []int
	for _, line := range (inspect.Files{Host: h}).Lines(file) {
		if fields := strings.Split(line, ":"); len(fields) > 2 {
			id, _ := strconv.Atoi(fields[2])
			taken = append(taken, id)
		}
	}
	limit := func(key string, otherwise int) int {
		if n, err := strconv.Atoi(loginSetting(h, key)); err == nil {
			return n
		}
		return otherwise
	}
	id := limit(kind+"_MIN", 1000)
	if system {
		for id = limit("SYS_"+kind+"_MAX", id-1); slices.Contains(taken, id); {
			id--
		}
		return id
	}
	highest := limit(kind+"_MAX", 60000)
	for _, used := range taken {
		if used >= id && used <= highest {
			id = used + 1
		}
	}
	return id
}

func loginSetting(h host.Host, key string) string {
	for _, line := range (inspect.Files{Host: h}).Lines("/etc/login.defs") {
		if inspect.Field(line, 0) == key {
			return inspect.Field(line, 1)
		}
	}
	return ""
}

// addOutput puts what a tool printed, if anything, in the result.
func addOutput(result *value.Dict, out host.Output) {
	if out.Stdout != "" {
		result.Set("stdout", out.Stdout)
	}
	if out.Stderr != "" {
		result.Set("stderr", out.Stderr)
	}
}

// rewriteField changes fields of one line of /etc/passwd or /etc/group, where the host has no tool for it.
func rewriteField(h host.Host, file, name string, fields map[int]string) error {
	content, err := h.ReadFile(file)
	if err != nil {
		return err
	}
	lines := strings.Split(string(content), "\n")
	for i, line := range lines {
		if entry := strings.Split(line, ":"); entry[0] == name {
			for column, text := range fields {
				if column < len(entry) {
					entry[column] = text
				}
			}
			lines[i] = strings.Join(entry, ":")
		}
	}
	return h.WriteFile(file, strings.NewReader(strings.Join(lines, "\n")), host.WriteOptions{})
}
