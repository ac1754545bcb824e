package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/modules/actions/kube/internal/object"
)

// Client talks to one server for one task.
type Client struct {
	// DryRun makes the server judge each change without keeping it.
	DryRun bool
	// Close ends the client's connections, unless later tasks can use them.
	Close func()

	machine   Machine
	config    *config
	transport *http.Transport
	kinds     *kinds
}

// Connect finds the server and the credentials. It sends nothing yet.
func Connect(ctx context.Context, m Machine, options *Options) (*Client, error) {
	c, err := resolve(ctx, m, options)
	if err != nil {
		return nil, err
	}
	if server, err := url.Parse(c.server); err != nil || server.Host == "" || server.User != nil {
		return nil, errors.New("the API server's address is not a URL such as https://api.example.com:6443")
	}
	if c.plugin != nil {
		issued, err := c.plugin.run(ctx, m)
		if err != nil {
			return nil, err
		}
		c.token, c.cert, c.key = issued.Token, cmp.Or(issued.ClientCertificateData, c.cert), cmp.Or(issued.ClientKeyData, c.key)
	}
	transport, release, err := transportFor(ctx, m, c.route)
	if err != nil {
		return nil, err
	}
	return &Client{Close: release, machine: m, config: c, transport: transport, kinds: kindsOf(m.Identity(), c.route)}, nil
}

// Describe says how the client connects. The proxy's URL may hold a password.
func (c *Client) Describe() (server, username, proxy string, verifies bool) {
	return c.config.server, c.config.username, c.config.proxy, !c.config.insecure
}

// Refusal is an answer from the server that isn't a success.
type Refusal struct {
	Code int
	Body string
	// Status is the body, if it is a Status object.
	Status     *value.Dict
	retryAfter string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s (%d %s)", cmp.Or(r.Status.Text("message"), strings.TrimSpace(r.Body)), r.Code, http.StatusText(r.Code))
}

// Code returns the HTTP status behind err, or 0.
func Code(err error) int {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Code
	}
	return 0
}

// Request is one call of the API.
type Request struct {
	Method, Path string
	Query        url.Values
	ContentType  string // JSON unless given
	Body         value.Value
	// Once is for a call whose 429 is a verdict rather than a request to slow down.
	Once bool
	// Warn, if set, hears the warnings that come with a success.
	Warn func(text string)
}

const maxAttempts = 10

// Do sends a request, and again for as long as the server asks for patience.
func (c *Client) Do(ctx context.Context, r Request) (*value.Dict, error) {
	for attempt := 1; ; attempt++ {
		answer, err := c.send(ctx, r)
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || r.Once || attempt == maxAttempts {
			return answer, err
		}
		delay, again := refusal.delay()
		if !again {
			return nil, err
		}
		if err := clock.Sleep(ctx, delay); err != nil {
			return nil, err
		}
	}
}

func (r *Refusal) delay() (delay time.Duration, again bool) {
	seconds, err := strconv.Atoi(r.retryAfter)
	switch {
	case err == nil && (r.Code == http.StatusTooManyRequests || r.Code >= http.StatusInternalServerError):
		return time.Duration(min(seconds, 60)) * time.Second, true
	case r.Code == http.StatusTooManyRequests:
		return time.Second, true
	}
	// A new namespace gets its service account a moment later, which only a slow client never notices.
	return 200 * time.Millisecond, r.Code == http.StatusForbidden && strings.Contains(r.Status.Text("message"), `serviceaccount "default" not found`)
}

func (c *Client) send(ctx context.Context, r Request) (*value.Dict, error) {
	if err := c.renewToken(ctx); err != nil {
		return nil, err
	}
	request, err := c.prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := c.roundTrip(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("could not reach %s: %w", c.config.server, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, fmt.Errorf("lost the answer of %s: %w", c.config.server, err)
	}
	parsed, _ := value.ParseJSON(body)
	answer, isDict := parsed.(*value.Dict)
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, &Refusal{Code: response.StatusCode, Body: string(body), Status: answer, retryAfter: response.Header.Get("Retry-After")}
	}
	for _, warning := range response.Header.Values("Warning") {
		if text, err := strconv.Unquote(strings.TrimPrefix(warning, "299 - ")); err == nil && r.Warn != nil {
			r.Warn(text)
		}
	}
	if !isDict {
		return nil, fmt.Errorf("%s answered %s with something other than a Kubernetes object", c.config.server, r.Path)
	}
	return answer, nil
}

// renewToken runs the exec plugin again, since a wait may outlast its token.
func (c *Client) renewToken(ctx context.Context) error {
	if c.config.plugin == nil || c.config.token == "" || !c.config.plugin.isDue() {
		return nil
	}
	issued, err := c.config.plugin.run(ctx, c.machine)
	if err == nil {
		c.config.token = issued.Token
	}
	return err
}

func (c *Client) prepare(ctx context.Context, r Request) (*http.Request, error) {
	query := url.Values{}
	for name, values := range r.Query {
		if values[0] != "" {
			query[name] = values
		}
	}
	if c.DryRun && r.Method != http.MethodGet {
		query.Set("dryRun", "All")
	}
	var body string
	if r.Body != nil {
		var err error
		if body, err = value.JSON(r.Body, value.JSONOptions{}); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, r.Method, c.config.server+r.Path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.URL.RawQuery = query.Encode()
	// The server names a field's manager after the agent. Under Ansible's name, a cluster sees no change of owner.
	request.Header = http.Header{
		"Accept": {"application/json"}, "Content-Type": {cmp.Or(r.ContentType, "application/json")},
		"User-Agent": {"OpenAPI-Generator/goplay"}, "Impersonate-Group": c.config.asGroups,
	}
	if c.config.asUser != "" {
		request.Header.Set("Impersonate-User", c.config.asUser)
	}
	if c.config.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.config.token)
	} else if c.config.username != "" {
		request.SetBasicAuth(c.config.username, c.config.password)
	}
	return request, nil
}

// Get returns an object, or nil if there is none.
func (c *Client) Get(ctx context.Context, r *Resource, namespace, name string) (*value.Dict, error) {
	found, err := c.Do(ctx, Request{Method: http.MethodGet, Path: r.Path(namespace, name)})
	if code := Code(err); code == http.StatusNotFound || code == http.StatusMethodNotAllowed { // some kinds can only be created
		c.doubt(r, err)
		return nil, nil
	}
	return found, err
}

// List returns every object that the selectors match, page by page.
func (c *Client) List(ctx context.Context, r *Resource, namespace string, labels, fields []string) ([]*value.Dict, error) {
	query := url.Values{"labelSelector": {strings.Join(labels, ",")}, "fieldSelector": {strings.Join(fields, ",")}, "limit": {"500"}}
	var items []*value.Dict
	for {
		page, err := c.Do(ctx, Request{Method: http.MethodGet, Path: r.Path(namespace, ""), Query: query})
		if Code(err) == http.StatusGone && query.Has("continue") {
			// The snapshot expired between pages. Only one whole list is consistent now.
			query.Del("continue")
			query.Del("limit")
			items = nil
			continue
		} else if err != nil {
			c.doubt(r, err)
			return nil, err
		}
		for _, item := range object.Dicts(page.Value("items")) {
			if !item.Has("kind") {
				item.Set("apiVersion", r.APIVersion).Set("kind", r.Kind)
			}
			items = append(items, item)
		}
		next := page.Dict("metadata").Text("continue")
		if next == "" {
			return items, nil
		}
		query.Set("continue", next)
	}
}
