package pyhttp

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"goplay/internal/py/pyssl"
)

// Options adjust a request. The zero value is a plain GET.
type Options struct {
	Method string
	Header http.Header
	// Agent is the User-Agent, unless Header has one.
	Agent string
	// Body is opened again for each redirect and each answer to a challenge.
	Body     func() (io.ReadCloser, error)
	BodySize int64
	// Timeout bounds each wait for the server, not the whole transfer. The default is ten seconds.
	Timeout time.Duration
	// Redirects is all, safe, none, or by default urllib2: what browsers do.
	Redirects    string
	Unredirected []string // headers that no redirected request carries
	SameHostOnly []string // headers that follow a redirect only if it StaysOnHost

	User, Password string
	ForceBasicAuth bool // send the password without waiting for a challenge
	NoNetrc        bool

	Insecure                      bool
	CAFile, ClientCert, ClientKey string
	Ciphers                       []string
	NoProxy, KeepCompressed       bool
	UnixSocket                    string
}

// Open makes a request to an http, https, ftp or file URL, and follows its redirects. A status that is no success is
// no error. Any error is an *Error.
func Open(ctx context.Context, m Machine, url string, options Options) (*Response, error) {
	first, err := parseAddress(url)
	if err != nil {
		return nil, err
	}
	if first.scheme == "file" {
		return openFile(m, first)
	}
	r, err := newRequest(m, first, options)
	if err != nil {
		return nil, err
	}
	response, err := r.followRedirects(ctx)
	if err != nil {
		return nil, err
	}
	response.Cookies = r.jar.all()
	if !options.KeepCompressed {
		err = response.decompress()
	}
	return response, err
}

// request is one call of Open. Redirects change its address, method, headers and body.
type request struct {
	Options
	address *address
	machine Machine
	tls     pyssl.Config
	// login is nil if challenges aren't answered.
	login *login
	jar   cookieJar
}

func newRequest(m Machine, a *address, options Options) (r *request, err error) {
	r = &request{Options: options, address: a, machine: m}
	r.Method = cmp.Or(r.Method, http.MethodGet)
	if r.Timeout <= 0 {
		r.Timeout = 10 * time.Second
	}
	r.Header = http.Header{}
	maps.Copy(r.Header, options.Header)
	if err := r.chooseCredentials(); err != nil {
		return nil, err
	}
	if r.tls, err = r.loadTLS(); err != nil {
		return nil, &Error{Broken, describe(err), err}
	}
	return r, nil
}

func (r *request) loadTLS() (config pyssl.Config, err error) {
	settings := pyssl.Settings{Insecure: r.Insecure, Ciphers: r.Ciphers}
	read := func(path string) (content []byte) {
		if path != "" && err == nil {
			content, err = readFile(r.machine, path)
		}
		return content
	}
	settings.Roots = read(r.CAFile)
	if r.ClientCert != "" {
		settings.Certificate = read(r.ClientCert)
		settings.Key = read(r.ClientKey)
	}
	if err != nil {
		return nil, err
	}
	return settings.Load(rootStore{r.machine})
}

func (r *request) route() (route Route, err error) {
	route = Route{Machine: r.machine, UnixSocket: r.UnixSocket, Timeout: r.Timeout}
	if !r.NoProxy && r.UnixSocket == "" {
		route.Proxy, err = proxyFor(r.machine, r.address)
	}
	return route, err
}

// send makes the request once. The authorization, if any, answers a challenge.
func (r *request) send(ctx context.Context, authorization string) (*Response, error) {
	if _, known := defaultPorts[r.address.scheme]; !known {
		return nil, unknownScheme(r.address.scheme)
	}
	route, err := r.route()
	if err != nil {
		return nil, err
	}
	if r.address.scheme == "ftp" && route.Proxy == nil {
		return openFTP(ctx, route, r.address)
	}
	header, target := r.fullHeader(), r.address.target
	if authorization != "" {
		header.Set("Authorization", authorization)
	}
	if route.Proxy != nil && !route.isTunnel(r.address) {
		target = r.address.text
		if credentials := route.Proxy.authorization(); credentials != "" {
			header.Set("Proxy-Authorization", credentials)
		}
	}
	head, err := requestHead(r.Method, target, header)
	if err != nil {
		return nil, err
	}
	response, err := r.exchange(ctx, route, head)
	if err != nil {
		return nil, err
	}
	response.URL = r.address.text
	r.jar.accept(r.address, response.Header.Values("Set-Cookie"))
	return response, nil
}

// fullHeader adds the headers that urllib sends unless it is given others of those names.
func (r *request) fullHeader() http.Header {
	header := http.Header{
		"Host":            {r.address.authority},
		"User-Agent":      {cmp.Or(r.Agent, "ansible-httpget")},
		"Accept-Encoding": {"identity"},
	}
	if r.Body != nil {
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	expectsBody := slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, r.Method)
	if (r.Body != nil || expectsBody) && !r.isChunked() {
		header.Set("Content-Length", strconv.FormatInt(r.BodySize, 10))
	}
	if cookies := r.jar.header(r.address); cookies != "" {
		header.Set("Cookie", cookies)
	}
	maps.Copy(header, r.Header)
	header.Set("Connection", "close")
	return header
}

func (r *request) isChunked() bool { return r.Header.Get("Transfer-Encoding") != "" }

// exchange uses a connection of its own, which closing the answer's body ends.
func (r *request) exchange(ctx context.Context, route Route, head []byte) (response *Response, err error) {
	var body io.ReadCloser
	if r.Body != nil {
		if body, err = r.Body(); err != nil {
			return nil, unreachable(err)
		}
		defer body.Close()
	}
	conn, err := route.connect(ctx, r.address, r.tls)
	if err != nil {
		return nil, err
	}
	if err = writeRequest(conn, head, body, r.isChunked()); err != nil {
		err = unreachable(err)
	} else {
		response, err = readResponse(bufio.NewReaderSize(conn, 64<<10), r.Method)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	response.Body = readCloser{response.Body, conn.Close}
	return response, nil
}

func unknownScheme(scheme string) error {
	return unreachable(fmt.Errorf("unknown url type: %s", scheme))
}
