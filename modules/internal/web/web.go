// Package web fetches URLs as Ansible's modules do, with the proxies, CA roots and .netrc that the task sees.
package web

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"
	"time"

	"goplay/internal/sdk/host"
)

// Options adjust a request. The zero value is a plain GET.
type Options struct {
	Method string
	Header http.Header
	// Body is opened again for each redirect and each answer to a challenge.
	Body     func() (io.ReadCloser, error)
	BodySize int64
	// Timeout bounds each wait for the server, not the whole transfer. The default is ten seconds.
	Timeout time.Duration
	// Redirects is all, safe, none, or by default what browsers do.
	Redirects    string
	Unredirected []string // headers that only the first request carries

	User, Password string
	ForceBasicAuth bool // send the password without waiting for a challenge
	NoNetrc        bool

	Insecure                      bool
	CAFile, ClientCert, ClientKey string
	Ciphers                       []string
	NoProxy, KeepCompressed       bool
	UnixSocket                    string
}

// Response is a server's last answer. Status is 0 for a file or FTP URL.
type Response struct {
	URL     string
	Status  int
	Reason  string
	Header  http.Header
	Cookies []*http.Cookie
	Body    io.ReadCloser
}

// OK reports whether the request succeeded.
func (r *Response) OK() bool { return r.Status == 0 || r.Status/100 == 2 }

// Message is Ansible's summary of the answer.
func (r *Response) Message() string {
	if !r.OK() {
		return fmt.Sprintf("HTTP Error %d: %s", r.Status, r.Reason)
	}
	if length := r.Header.Get("Content-Length"); length != "" {
		return "OK (" + length + " bytes)"
	}
	return "OK (unknown bytes)"
}

// Open gives the content at a URL. An answer that is no success is an error.
func Open(ctx context.Context, h host.Host, address string, options Options) (io.ReadCloser, error) {
	response, err := Do(ctx, h, address, options)
	if err != nil {
		return nil, err
	}
	if !response.OK() {
		_ = response.Body.Close()
		return nil, errors.New(response.Message())
	}
	return response.Body, nil
}

// Do makes a request to an http, https, ftp or file URL. Its errors are worded as Ansible's are.
func Do(ctx context.Context, h host.Host, address string, options Options) (*Response, error) {
	if options.Timeout <= 0 {
		options.Timeout = 10 * time.Second
	}
	target, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("the URL is not valid: %w", errors.Unwrap(err))
	}
	switch target.Scheme {
	case "http", "https":
		return newClient(h, target, options).follow(ctx, address, target)
	case "file":
		return openFile(h, address, target)
	case "ftp":
		return openFTP(ctx, address, target, options)
	case "":
		return nil, &BadURLError{address}
	}
	return nil, fmt.Errorf("Request failed: <urlopen error unknown url type: %s>", target.Scheme)
}

// BadURLError is for an address without a scheme.
type BadURLError struct{ URL string }

func (e *BadURLError) Error() string { return "unknown url type: '" + e.URL + "'" }

type client struct {
	Options
	host    host.Host
	jar     http.CookieJar
	cookies []*http.Cookie
	origin  string // the only server whose challenges are answered
}

func newClient(h host.Host, target *url.URL, options Options) *client {
	c := &client{Options: options, host: h, origin: target.Host}
	c.jar, _ = cookiejar.New(nil) // never fails
	if c.Header = c.Header.Clone(); c.Header == nil {
		c.Header = http.Header{}
	}
	if c.Method == "" {
		c.Method = http.MethodGet
	}
	for name, content := range map[string]string{"User-Agent": "ansible-httpget", "Accept-Encoding": "identity"} {
		if c.Header.Get(name) == "" {
			c.Header.Set(name, content)
		}
	}
	if c.Body != nil && c.Header.Get("Content-Type") == "" {
		c.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	c.chooseCredentials(target)
	return c
}

func (c *client) follow(ctx context.Context, address string, target *url.URL) (*Response, error) {
	const maxRedirects = 10
	if target.User != nil {
		target.User = nil
		address = target.String()
	}
	for hops := 0; ; hops++ {
		answer, err := c.authenticated(ctx, target)
		if err != nil {
			return nil, describe(err)
		}
		next, _ := answer.Location()
		if next == nil || hops == maxRedirects || next.Scheme != "http" && next.Scheme != "https" || !c.redirect(answer.StatusCode) {
			return c.response(address, answer)
		}
		_ = answer.Body.Close()
		target, address = next, next.String()
	}
}

// redirect decides whether to follow an answer, and if so prepares the next request.
func (c *client) redirect(status int) bool {
	if !slices.Contains([]int{301, 302, 303, 307, 308}, status) {
		return false
	}
	safe, resend := c.Method == http.MethodGet || c.Method == http.MethodHead, status >= 307
	switch c.Redirects {
	case "none", "no":
		return false
	case "safe":
		if !safe {
			return false
		}
	case "all", "yes":
	default:
		if !safe && (c.Method != http.MethodPost || resend) {
			return false
		}
		c.Method = http.MethodGet // even a HEAD, which is how get_url's check mode sees the content behind a redirect
	}
	if !resend {
		if c.Method != http.MethodHead && (status != 301 || c.Method == http.MethodPost) {
			c.Method = http.MethodGet
		}
		c.Body, c.BodySize = nil, 0
		c.Header.Del("Content-Type")
	}
	for _, name := range c.Unredirected {
		c.Header.Del(name)
	}
	return true
}

func (c *client) send(ctx context.Context, target *url.URL, authorization string) (*http.Response, error) {
	request := (&http.Request{Method: c.Method, URL: target, Header: c.Header.Clone(), Host: c.Header.Get("Host"), Close: true}).WithContext(ctx)
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	if request.Header.Get("Cookie") == "" {
		for _, cookie := range c.jar.Cookies(target) {
			request.AddCookie(cookie)
		}
	}
	transport, err := c.transport(target)
	if err != nil {
		return nil, err
	}
	if c.Body != nil && c.BodySize != 0 {
		if request.Body, err = c.Body(); err != nil {
			return nil, err
		}
		request.ContentLength = c.BodySize
	}
	answer, err := transport.RoundTrip(request)
	if err == nil {
		c.remember(target, answer.Cookies())
	}
	return answer, err
}

func (c *client) remember(target *url.URL, cookies []*http.Cookie) {
	c.jar.SetCookies(target, cookies)
	for _, cookie := range cookies {
		c.cookies = slices.DeleteFunc(c.cookies, func(old *http.Cookie) bool { return old.Name == cookie.Name })
		if cookie.MaxAge >= 0 && (cookie.Expires.IsZero() || cookie.Expires.After(time.Now())) {
			c.cookies = append(c.cookies, cookie)
		}
	}
}

func (c *client) response(address string, answer *http.Response) (*Response, error) {
	_, reason, _ := strings.Cut(answer.Status, " ")
	// net/http moves these two out of the headers.
	if len(answer.TransferEncoding) > 0 {
		answer.Header["Transfer-Encoding"] = answer.TransferEncoding
	}
	if answer.Close && answer.ProtoAtLeast(1, 1) && answer.Header.Get("Connection") == "" {
		answer.Header.Set("Connection", "close")
	}
	response := &Response{URL: address, Status: answer.StatusCode, Reason: reason, Header: answer.Header, Cookies: c.cookies, Body: answer.Body}
	if !c.KeepCompressed && strings.EqualFold(answer.Header.Get("Content-Encoding"), "gzip") && answer.Body != http.NoBody {
		plain, err := gzip.NewReader(answer.Body)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("the answer is not the gzip that it claims to be: %w", err), answer.Body.Close())
		}
		response.Body = readCloser{plain, answer.Body.Close}
	}
	return response, nil
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }
