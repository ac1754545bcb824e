package pysocket

import (
	"iter"
	"net/netip"
	"os"
	"slices"
	"strings"
)

const (
	hostsFile    = "/etc/hosts"
	nsswitchFile = "/etc/nsswitch.conf"
	resolvFile   = "/etc/resolv.conf"
)

// hostsFileAddresses gives the name's addresses in /etc/hosts, if that file has the first and last word on it.
func hostsFileAddresses(name string) (addresses []netip.Addr) {
	if !hostsFileComesFirst() {
		return nil
	}
	for line := range configLines(hostsFile) {
		fields := strings.Fields(line)
		if len(fields) < 2 || !slices.ContainsFunc(fields[1:], func(alias string) bool { return strings.EqualFold(alias, name) }) {
			continue
		}
		if address, err := netip.ParseAddr(fields[0]); err == nil {
			addresses = appendNew(addresses, address)
		}
	}
	return addresses
}

// hostsFileComesFirst reports whether the first source of names is `files`, with no [action] that overrules its answer.
func hostsFileComesFirst() bool {
	var sources []string
	for line := range configLines(nsswitchFile) {
		if database, list, _ := strings.Cut(line, ":"); strings.TrimSpace(database) == "hosts" {
			sources = strings.Fields(list)
		}
	}
	hasAction := len(sources) > 1 && strings.HasPrefix(sources[1], "[")
	return len(sources) > 0 && sources[0] == "files" && !hasAction
}

// configLines gives a file's lines without their comments. A file that can't be read has none, as for the C library.
func configLines(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		content, _ := os.ReadFile(path)
		for line := range strings.Lines(string(content)) {
			line, _, _ = strings.Cut(line, "#")
			if !yield(line) {
				return
			}
		}
	}
}
