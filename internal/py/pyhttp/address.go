package pyhttp

import (
	"errors"
	"net"
	"strconv"
	"strings"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/py/pyidna"
	"goplay/internal/py/pyurl"
)

// address is a URL, cut into the pieces that a request needs. Nothing in it is escaped or unescaped.
type address struct {
	scheme string
	// userinfo is user:password, and authority the host and perhaps the port.
	userinfo, authority string
	// target is the path and the query.
	target string
	// text is the whole URL without its userinfo.
	text string
}

// withoutScheme is the error for text that has no valid scheme. urllib takes anything before a colon for one.
func withoutScheme(text string) error {
	if scheme, _, found := strings.Cut(text, ":"); found && scheme != "" && !strings.Contains(scheme, "/") {
		return unknownScheme(strings.ToLower(scheme))
	}
	return errorf(BadValue, "unknown url type: %s", value.Repr(pyurl.Redact(text)))
}

func parseAddress(text string) (*address, error) {
	text = strings.TrimSpace(text)
	parts, err := pyurl.Split(text)
	if err != nil {
		return nil, errorf(BadValue, "%v", err)
	}
	if parts.Scheme == "" {
		return nil, withoutScheme(text)
	}
	a := &address{scheme: parts.Scheme, text: text}
	_, a.target, _ = strings.Cut(text, ":")
	if fragment := strings.LastIndexByte(a.target, '#'); fragment >= 0 {
		a.target = a.target[:fragment]
	}
	rest, hasAuthority := strings.CutPrefix(a.target, "//")
	if !hasAuthority {
		return a, nil
	}
	end := strings.IndexAny(rest+"/", "/?#")
	a.authority, a.target = rest[:end], rest[end:]
	if !strings.HasPrefix(a.target, "/") {
		a.target = "/" + a.target
	}
	if at := strings.LastIndexByte(a.authority, '@'); at >= 0 {
		a.userinfo, a.authority = a.authority[:at], a.authority[at+1:]
		a.text = strings.Replace(text, a.userinfo+"@", "", 1)
	} else if _, userinfo, _, found := pyurl.CutUserinfo(text); found && strings.Contains(userinfo, ":") {
		// What seems to be the port is the start of a password, so the error about a bad port must not quote it.
		return nil, errorf(Other, "nonnumeric port: the URL's password holds a /, ? or #, which must be percent-encoded")
	}
	a.authority = pyurl.Unquote(a.authority)
	return a, nil
}

// credentials gives the user and the password that the URL holds.
func (a *address) credentials() (user, password string) {
	user, password, _ = strings.Cut(a.userinfo, ":")
	return pyurl.Unquote(user), pyurl.Unquote(password)
}

// hostname is in lower case, and has no port or brackets.
func (a *address) hostname() string {
	host, _ := splitAuthority(a.authority)
	return strings.ToLower(host)
}

func (a *address) path() string {
	path, _, _ := strings.Cut(a.target, "?")
	return path
}

func splitAuthority(authority string) (host, port string) {
	host = authority
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		host, port = authority[:colon], authority[colon+1:]
	}
	return strings.TrimSuffix(strings.TrimPrefix(host, "["), "]"), port
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "ftp": "21"}

// endpoint gives the host:port to dial for an authority.
func endpoint(authority, scheme string) (string, error) {
	host, port := splitAuthority(authority)
	if host == "" {
		return "", unreachable(errors.New("no host given"))
	}
	if port == "" {
		port = defaultPorts[scheme]
	} else if _, err := strconv.Atoi(port); err != nil {
		return "", errorf(Other, "nonnumeric port: '%s'", port)
	}
	if err := checkPrintable(host); err != nil {
		return "", err
	}
	host, err := pyidna.Encode(host)
	if err != nil {
		return "", errorf(BadValue, "%v", err)
	}
	return net.JoinHostPort(host, port), nil
}

// checkPrintable refuses what would break a request line. Python escapes nothing by itself.
func checkPrintable(text string) error {
	i := strings.IndexFunc(text, func(r rune) bool { return r <= ' ' || r == unicode.MaxASCII })
	if i < 0 {
		return nil
	}
	return errorf(Other, "URL can't contain control characters. %s (found at least %s)", value.Repr(text), value.Repr(text[i:i+1]))
}
