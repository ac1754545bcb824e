package pyhttp

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"goplay/internal/py/pyurl"
)

// A chain of redirects may lead to so many URLs, and to each of them so often.
const (
	maxRedirectTargets = 10
	maxVisits          = 4
)

func (r *request) followRedirects(ctx context.Context) (*Response, error) {
	visits := map[string]int{}
	for {
		response, err := r.sendAndLogIn(ctx)
		if err != nil {
			return nil, err
		}
		location := cmp.Or(response.Header.Get("Location"), response.Header.Get("URI"))
		if location == "" || !r.follows(response.Status) {
			return response, nil
		}
		next, err := resolveLocation(r.address.text, location)
		switch {
		case err != nil:
			_ = response.Body.Close()
			return nil, err
		case defaultPorts[next.scheme] == "": // a server must not make us read a file
			response.Reason += " - Redirection to url '" + pyurl.Redact(location) + "' is not allowed"
			return response, nil
		case visits[next.text] >= maxVisits || len(visits) >= maxRedirectTargets:
			response.Reason = "The HTTP server returned a redirect error that would lead to an infinite loop.\n" +
				"The last 30x error message was:\n" + response.Reason
			return response, nil
		}
		_ = response.Body.Close()
		visits[next.text]++
		r.redirect(response.Status, next)
	}
}

// keepsRequest reports whether a redirect asks for the same method and body again.
func keepsRequest(status int) bool {
	return status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
}

func (r *request) follows(status int) bool {
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
		return false
	}
	isSafe := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch r.Redirects {
	case "all", "yes":
		return true
	case "safe":
		return isSafe
	case "", "urllib2":
		return isSafe || r.Method == http.MethodPost && !keepsRequest(status)
	}
	return false
}

// StaysOnHost reports whether the second URL names the first one's host, and doesn't give up its TLS.
func StaysOnHost(from, to string) bool {
	first, err := parseAddress(from)
	if err != nil {
		return false
	}
	second, err := parseAddress(to)
	return err == nil && first.hostname() == second.hostname() && (second.scheme == first.scheme || second.scheme == "https")
}

// redirect turns the request into the next one.
func (r *request) redirect(status int, next *address) {
	dropped := r.Unredirected
	if !StaysOnHost(r.address.text, next.text) {
		dropped = slices.Concat(dropped, r.SameHostOnly)
	}
	for _, name := range dropped {
		r.Header.Del(name)
	}
	r.address = next
	switch {
	case r.Redirects == "" || r.Redirects == "urllib2":
		r.Method = http.MethodGet // even a HEAD, which is how get_url's check mode sees the content behind a redirect
	case keepsRequest(status):
		return
	case r.Method == http.MethodPost, r.Method != http.MethodHead && status != http.StatusMovedPermanently:
		r.Method = http.MethodGet
	}
	r.Body, r.BodySize = nil, 0
	for _, name := range []string{"Content-Type", "Content-Length", "Transfer-Encoding"} {
		r.Header.Del(name)
	}
}

// resolveLocation escapes only what can't stand in a request line. Each character of a header is one byte.
func resolveLocation(base, location string) (*address, error) {
	var escaped strings.Builder
	for _, r := range location {
		if r <= ' ' || r > '~' {
			fmt.Fprintf(&escaped, "%%%02X", r)
		} else {
			escaped.WriteRune(r)
		}
	}
	parts, err := pyurl.Split(escaped.String())
	if err != nil {
		return nil, errorf(BadValue, "%v", err)
	}
	if parts.Location != "" && parts.Path == "" {
		parts.Path = "/"
	}
	joined, err := pyurl.Join(base, parts.String())
	if err != nil {
		return nil, errorf(BadValue, "%v", err)
	}
	return parseAddress(joined)
}
