package pyurl

import "strings"

// CutUserinfo takes the user and password out of an address. It finds them even where they hold a # or a / that
// should have been escaped, and that ends the location early for Split.
func CutUserinfo(address string) (before, userinfo, after string, found bool) {
	start := 0
	if scheme, _, hasScheme := strings.Cut(address, "://"); hasScheme && !strings.ContainsAny(scheme, ":@") {
		start = len(scheme) + len("://")
	}
	rest := address[start:]
	location, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(location, '@')
	if at < 0 && hasBadPort(location) {
		at = strings.LastIndexByte(rest, '@')
	}
	if at < 0 {
		return address, "", "", false
	}
	return address[:start], rest[:at], rest[at+1:], true
}

func hasBadPort(location string) bool {
	_, port, hasPort := strings.Cut(location[strings.LastIndexByte(location, ']')+1:], ":")
	port, _, _ = strings.Cut(port, "?")
	return hasPort && (port == "" || strings.Trim(port, "0123456789") != "")
}

// Redact hides the password of an address that is about to be shown. A user without one is a token, and is hidden too.
func Redact(address string) string {
	const mask = "********"
	before, userinfo, after, found := CutUserinfo(address)
	if !found {
		return address
	}
	if user, password, _ := strings.Cut(userinfo, ":"); password != "" {
		return before + user + ":" + mask + "@" + after
	}
	return before + mask + "@" + after
}
