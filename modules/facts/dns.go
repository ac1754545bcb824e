package facts

import (
	"strings"

	"goplay/internal/base/value"
)

func dnsFacts(s *survey) *value.Dict {
	dns := value.NewDict(4)
	for _, line := range s.Lines("/etc/resolv.conf") {
		words := strings.Fields(line)
		switch keyword, rest := words[0], words[1:]; keyword {
		case "nameserver":
			dns.Set("nameservers", append(value.Strings(dns.Value("nameservers")), rest...))
		case "domain":
			if len(rest) > 0 {
				dns.Set("domain", rest[0])
			}
		case "search", "sortlist":
			dns.Set(keyword, rest)
		case "options":
			options := value.NewDict(len(rest))
			for _, option := range rest {
				if name, setting, found := strings.Cut(option, ":"); found {
					options.Set(name, setting)
				} else {
					options.Set(name, true)
				}
			}
			dns.Set("options", options)
		}
	}
	return value.DictOf("dns", dns)
}
