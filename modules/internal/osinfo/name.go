package osinfo

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/inspect"
)

// QualifiedName resolves the node's name to an address and back, and prefers a name with a dot.
func QualifiedName(ctx context.Context, h host.Host, node string) string {
	names := namesFromHostsFile(inspect.Files{Host: h}, node)
	if getent, found := h.LookPath("getent"); names == nil && found {
		firstEntry := func(database, key string) []string {
			out, _ := h.Query(ctx, host.Command{Argv: []string{getent, "--", database, key}})
			line, _, _ := strings.Cut(out.Stdout, "\n")
			return strings.Fields(line)
		}
		if address := firstEntry("ahosts", node); len(address) > 0 {
			if entry := firstEntry("hosts", address[0]); len(entry) > 0 {
				names = entry[1:]
			}
		}
	}
	if len(names) == 0 {
		return node
	}
	return names[max(0, slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }))]
}

// namesFromHostsFile saves asking the C library where /etc/hosts has the first word and only one address to offer.
func namesFromHostsFile(files inspect.Files, node string) []string {
	if sources, ok := inspect.After(files.Text("/etc/nsswitch.conf"), "hosts:"); ok && inspect.Field(sources, 0) != "files" {
		return nil
	}
	var own []netip.Addr
	firstNames := map[netip.Addr][]string{}
	for _, line := range files.Lines("/etc/hosts") {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		address, err := netip.ParseAddr(inspect.Field(line, 0))
		if err != nil {
			continue
		}
		if firstNames[address] == nil {
			firstNames[address] = fields[1:]
		}
		if slices.ContainsFunc(fields[1:], func(name string) bool { return strings.EqualFold(name, node) }) {
			own = append(own, address)
		}
	}
	if len(slices.Compact(own)) != 1 {
		return nil
	}
	return firstNames[own[0]]
}
