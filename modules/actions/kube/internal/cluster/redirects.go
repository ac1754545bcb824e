package cluster

import (
	"context"
	"fmt"
	"net/http"
	"slices"
)

const maxRedirects = 3

// roundTrip follows redirects as the Python client does. The token stays behind once one leads to another server.
func (c *Client) roundTrip(ctx context.Context, request *http.Request) (*http.Response, error) {
	transport := c.transport
	for redirects := 0; ; redirects++ {
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		location, _ := response.Location()
		if location == nil || !slices.Contains([]int{301, 302, 303, 307, 308}, response.StatusCode) {
			return response, nil
		}
		_ = response.Body.Close()
		if redirects == maxRedirects {
			return nil, fmt.Errorf("more than %d redirects", maxRedirects)
		}
		isElsewhere := location.Scheme != request.URL.Scheme || location.Host != request.URL.Host
		request = request.Clone(ctx)
		request.URL, request.Host = location, ""
		if response.StatusCode == http.StatusSeeOther {
			request.Method, request.Body, request.GetBody, request.ContentLength = http.MethodGet, nil, nil, 0
		} else if request.GetBody != nil {
			request.Body, _ = request.GetBody() // it is text in memory
		}
		if isElsewhere {
			request.Header.Del("Authorization")
			if transport, err = newTransport(ForRequests(ctx, c.machine), c.config.route, location); err != nil {
				return nil, err
			}
			transport.DisableKeepAlives = true
		}
	}
}
