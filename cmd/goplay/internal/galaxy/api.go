package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
)

const maxPages = 1000

// server is one Galaxy server's API.
type server struct {
	name, address string
	credentials
	connection

	roots map[string]*url.URL // by API version, once discovered
}

// connection is how requests are made, to a server or for an archive.
type connection struct {
	agent    string
	insecure bool
	timeout  time.Duration
}

// anonymous connects as the server does, but has none of its credentials.
func (s *server) anonymous() *server { return &server{connection: s.connection} }

// endpoint returns an address under the first of the API versions that the server has.
func (s *server) endpoint(ctx context.Context, path string, versions ...string) (*url.URL, error) {
	if s.roots == nil {
		if err := s.discover(ctx); err != nil {
			return nil, fmt.Errorf("Error when finding available api versions from %s: %s", s.name, err.Error())
		}
	}
	for _, version := range versions {
		if root := s.roots[version]; root != nil {
			return root.JoinPath(path), nil
		}
	}
	return nil, fmt.Errorf("the Galaxy server %s doesn't offer API %s", s.name, strings.Join(versions, " or "))
}

// discover asks for the API's versions at the configured address, and then under its api/.
func (s *server) discover(ctx context.Context) error {
	base, err := url.Parse(s.address)
	if err != nil {
		return errors.New("its address is not a URL") // the parser's words may quote a password
	}
	var failure error
	for _, root := range []*url.URL{base.JoinPath("/"), base.JoinPath("api/")} {
		var answer struct {
			Versions map[string]string `json:"available_versions"`
		}
		if err := s.getJSON(ctx, root, &answer); failure == nil || !isNotFound(err) {
			failure = err
		}
		if len(answer.Versions) > 0 {
			s.roots = map[string]*url.URL{}
			for version, path := range answer.Versions {
				s.roots[version] = root.ResolveReference(&url.URL{Path: path})
			}
			return nil
		}
	}
	return cmp.Or(failure, errors.New("it names no available_versions"))
}

// list gathers every page of a listing.
func list[T any](ctx context.Context, s *server, address *url.URL) (items []T, err error) {
	for range maxPages {
		var page struct {
			Data, Results []T
			Next          string
			NextLink      string `json:"next_link"`
			Links         struct{ Next string }
		}
		if err := s.getJSON(ctx, address, &page); err != nil {
			return nil, err
		}
		items = append(append(items, page.Data...), page.Results...)
		link := cmp.Or(page.Links.Next, page.NextLink, page.Next)
		if link == "" {
			return items, nil
		}
		next, err := address.Parse(link)
		if err != nil {
			return nil, err
		}
		// A server behind a proxy names itself with http://, so only the path and the query are taken.
		address = address.ResolveReference(&url.URL{Path: next.Path, RawPath: next.RawPath, RawQuery: next.RawQuery})
	}
	return nil, fmt.Errorf("%s lists more than %d pages", s.name, maxPages)
}
