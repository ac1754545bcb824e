package pyhttp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Cookie is one that a server has set. Its name and value are as they came, with any quotes.
type Cookie struct {
	Name, Value string
	// Bare says that it is only a name, without an equals sign.
	Bare bool

	domain, path string
	secure       bool
}

// cookieJar keeps cookies from one redirect to the next by the rules of http.cookiejar. Go's drops any with a quote, a
// bracket or a comma in it.
type cookieJar struct{ cookies []Cookie }

// accept takes the Set-Cookie headers of an answer.
func (j *cookieJar) accept(from *address, headers []string) {
	for _, header := range headers {
		cookie, attributes := parseCookie(header)
		expired, isValid := hasExpired(attributes)
		if cookie.Name == "" || !isValid || !cookie.setScope(from, attributes) {
			continue
		}
		i := slices.IndexFunc(j.cookies, func(old Cookie) bool {
			return old.Name == cookie.Name && old.domain == cookie.domain && old.path == cookie.path
		})
		switch {
		case i >= 0 && expired:
			j.cookies = slices.Delete(j.cookies, i, i+1)
		case i >= 0:
			j.cookies[i] = cookie
		case !expired:
			j.cookies = append(j.cookies, cookie)
		}
	}
}

// all gives the cookies in Python's order: grouped by domain and then by path, each as first seen.
func (j *cookieJar) all() []Cookie {
	firstOfDomain := func(c Cookie) int {
		return slices.IndexFunc(j.cookies, func(other Cookie) bool { return other.domain == c.domain })
	}
	firstOfPath := func(c Cookie) int {
		return slices.IndexFunc(j.cookies, func(other Cookie) bool { return other.domain == c.domain && other.path == c.path })
	}
	return slices.SortedStableFunc(slices.Values(j.cookies), func(a, b Cookie) int {
		return cmp.Or(firstOfDomain(a)-firstOfDomain(b), firstOfPath(a)-firstOfPath(b))
	})
}

// header gives the Cookie header for a request, with the longest paths first, or "".
func (j *cookieJar) header(to *address) string {
	cookies := slices.DeleteFunc(j.all(), func(c Cookie) bool { return !c.goesTo(to) })
	slices.SortStableFunc(cookies, func(a, b Cookie) int { return len(b.path) - len(a.path) })
	pairs := make([]string, len(cookies))
	for i, cookie := range cookies {
		pairs[i] = cookie.Name
		if !cookie.Bare {
			pairs[i] += "=" + cookie.Value
		}
	}
	return strings.Join(pairs, "; ")
}

// parseCookie gives the attributes by their names in lower case. Of two with one name the first counts.
func parseCookie(header string) (Cookie, map[string]string) {
	fields := strings.Split(header, ";")
	name, content, hasValue := strings.Cut(fields[0], "=")
	attributes := map[string]string{}
	for _, field := range slices.Backward(fields[1:]) {
		key, text, _ := strings.Cut(field, "=")
		attributes[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(text)
	}
	return Cookie{Name: strings.TrimSpace(name), Value: strings.TrimSpace(content), Bare: !hasValue}, attributes
}

// hasExpired reads Max-Age, or else Expires. A date that can't be read means the end of the session.
func hasExpired(attributes map[string]string) (expired, isValid bool) {
	if maxAge, given := attributes["max-age"]; given {
		seconds, err := strconv.Atoi(maxAge)
		return seconds <= 0, err == nil
	}
	date := strings.ReplaceAll(strings.Trim(attributes["expires"], `"`), "-", " ")
	if _, rest, hasWeekday := strings.Cut(date, ","); hasWeekday {
		date = strings.TrimSpace(rest)
	}
	for _, layout := range []string{"2 Jan 2006 15:04:05 MST", "2 Jan 06 15:04:05 MST", "2 Jan 2006 15:04:05 -0700", "2 Jan 2006 15:04:05"} {
		if expiry, err := time.Parse(layout, date); err == nil {
			return !expiry.After(time.Now()), true
		}
	}
	return false, true
}

// cookieHost is the name by which cookies know a server.
func cookieHost(a *address) string {
	name := a.hostname()
	if !strings.Contains(name, ".") {
		return name + ".local"
	}
	return name
}

// setScope says where the cookie will be sent, and reports whether this server may set it.
func (c *Cookie) setScope(from *address, attributes map[string]string) (allowed bool) {
	_, c.secure = attributes["secure"]
	folder := from.path()[:max(0, strings.LastIndexByte(from.path(), '/'))]
	c.path = cmp.Or(attributes["path"], folder, "/")
	host := cookieHost(from)
	domain, given := attributes["domain"]
	if !given {
		c.domain = host
		return true
	}
	domain = strings.TrimPrefix(strings.ToLower(domain), ".")
	c.domain = "." + domain
	isTopLevel := !strings.Contains(domain, ".") && !strings.HasSuffix(host, ".local")
	return !isTopLevel && (strings.HasSuffix("."+host, c.domain) || strings.HasSuffix("."+host, c.domain+".local"))
}

func (c *Cookie) goesTo(a *address) bool {
	inDomain := strings.HasSuffix("."+cookieHost(a), "."+strings.TrimPrefix(c.domain, "."))
	inPath := a.path() == c.path || strings.HasPrefix(a.path(), strings.TrimSuffix(c.path, "/")+"/")
	return inDomain && inPath && (!c.secure || a.scheme == "https")
}
