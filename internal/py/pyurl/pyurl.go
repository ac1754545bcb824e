// Package pyurl splits URLs as Python's urllib does: unlike net/url, it decodes nothing and refuses almost nothing.
package pyurl

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"goplay/internal/base/value"
)

// URL holds the five parts of an address.
type URL struct{ Scheme, Location, Path, Query, Fragment string }

// Split is urlsplit.
func Split(text string) (URL, error) {
	var u URL
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' }))
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if scheme, rest, found := strings.Cut(text, ":"); found && scheme != "" {
		if scheme = strings.ToLower(scheme); strings.Contains(letters, scheme[:1]) && strings.Trim(scheme, letters+"0123456789+-.") == "" {
			u.Scheme, text = scheme, rest
		}
	}
	text, u.Fragment, _ = strings.Cut(text, "#")
	u.Path, u.Query, _ = strings.Cut(text, "?")
	if rest, found := strings.CutPrefix(u.Path, "//"); found {
		u.Location, _, _ = strings.Cut(rest, "/")
		u.Path = rest[len(u.Location):]
	}
	if strings.Contains(u.Location, "[") != strings.Contains(u.Location, "]") {
		return u, errors.New("Invalid IPv6 URL")
	}
	return u, nil
}

// Components returns the five parts, and those of the location, under Python's names.
func (u URL) Components() (*value.Dict, error) {
	var user, password, hostname, port value.Value
	at := strings.LastIndexByte(u.Location, '@')
	if at >= 0 {
		name, secret, hasSecret := strings.Cut(u.Location[:at], ":")
		if user = name; hasSecret {
			password = secret
		}
	}
	host, portText, _ := strings.Cut(u.Location[at+1:], ":")
	if _, bracketed, found := strings.Cut(u.Location[at+1:], "["); found {
		host, portText, _ = strings.Cut(bracketed, "]")
		_, portText, _ = strings.Cut(portText, ":")
	}
	if name, _, _ := strings.Cut(host, "%"); host != "" {
		hostname = strings.ToLower(name) + host[len(name):] // an IPv6 zone keeps its case
	}
	if portText != "" {
		number, err := strconv.ParseUint(portText, 10, 16)
		if errors.Is(err, strconv.ErrRange) {
			return nil, errors.New("Port out of range 0-65535")
		} else if err != nil {
			return nil, fmt.Errorf("Port could not be cast to integer value as %s", value.Repr(portText))
		}
		port = int(number)
	}
	return value.DictOf("fragment", u.Fragment, "hostname", hostname, "netloc", u.Location, "password", password,
		"path", u.Path, "port", port, "query", u.Query, "scheme", u.Scheme, "username", user), nil
}
