package pyhttp

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"goplay/internal/py/pyurl"
)

// Proxy is a server that passes requests on.
type Proxy struct {
	// Scheme is how to talk to it, and Authority its host and perhaps its port.
	Scheme, Authority string
	User, Password    string
	// Header is sent with the request for a tunnel.
	Header http.Header
}

// ParseProxy reads [scheme://][user:password@]host[:port]. The user and the password need no escapes.
func ParseProxy(text string) (*Proxy, error) {
	p := &Proxy{}
	if scheme, rest, found := strings.Cut(text, "://"); found && !strings.ContainsAny(scheme, ":@") {
		p.Scheme, text = strings.ToLower(scheme), rest
	}
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		user, password, _ := strings.Cut(text[:at], ":")
		p.User, p.Password = pyurl.Unquote(user), pyurl.Unquote(password)
		text = text[at+1:]
	}
	text, _, _ = strings.Cut(text, "/")
	p.Authority = pyurl.Unquote(text)
	if _, err := endpoint(p.Authority, "http"); err != nil {
		// Without its @host, a password looks like a port, so the text isn't quoted.
		return nil, errors.New("the proxy is not a URL such as http://proxy:3128")
	}
	return p, nil
}

// authorization is the Proxy-Authorization header, or "".
func (p *Proxy) authorization() string {
	if p.User == "" || p.Password == "" {
		return ""
	}
	return BasicAuthorization(p.User, p.Password)
}

// proxyFor gives the proxy that the machine's variables name for a URL, or nil. Unlike Go, Python doesn't exempt loopback.
func proxyFor(m Machine, a *address) (*Proxy, error) {
	text := proxyVariable(m, a.scheme)
	if text == "" || IsExempt(a.authority, proxyVariable(m, "no")) {
		return nil, nil
	}
	p, err := ParseProxy(text)
	if err != nil {
		return nil, errorf(Other, "%s_proxy: %v", a.scheme, err)
	}
	if a.scheme == "https" {
		// Whatever the variable's scheme, the tunnel is asked for in plain HTTP, and the default port is the target's.
		p.Scheme = "http"
		p.Authority, err = endpoint(p.Authority, "https")
		return p, err
	}
	p.Scheme = cmp.Or(p.Scheme, "http")
	if p.Scheme != "http" && p.Scheme != "https" {
		return nil, unknownScheme(p.Scheme)
	}
	return p, nil
}

// proxyVariable reads PREFIX_proxy in any case. One that ends in lower case wins, even if it is empty.
func proxyVariable(m Machine, prefix string) string {
	_, isCGI := lookupEnv(m, "REQUEST_METHOD") // where a visitor's Proxy header arrives as HTTP_PROXY
	var upper, lower string
	var hasLower bool
	for _, entry := range m.Environ() {
		name, text, _ := strings.Cut(entry, "=")
		switch {
		case !strings.EqualFold(name, prefix+"_proxy"):
		case strings.HasSuffix(name, "_proxy"):
			lower, hasLower = text, true
		case !isCGI || prefix != "http":
			upper = text
		}
	}
	if hasLower {
		return lower
	}
	return upper
}

// IsExempt reads no_proxy, which is * or a list of hosts and domains, each perhaps with a port. It knows no networks.
func IsExempt(authority, noProxy string) bool {
	if noProxy == "*" {
		return true
	}
	authority = strings.ToLower(authority)
	_, port := splitAuthority(authority)
	host := strings.TrimSuffix(authority, ":"+port)
	for item := range strings.SplitSeq(strings.ToLower(noProxy), ",") {
		suffix := "." + strings.TrimLeft(strings.TrimSpace(item), ".")
		if suffix != "." && (strings.HasSuffix("."+host, suffix) || strings.HasSuffix("."+authority, suffix)) {
			return true
		}
	}
	return false
}
