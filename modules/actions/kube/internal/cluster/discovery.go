package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"goplay/internal/base/clock"
	"goplay/internal/base/value"
	"goplay/modules/actions/kube/internal/object"
)

// Resource is a kind of object that a server serves.
type Resource struct {
	APIVersion, Kind, Plural, Singular   string
	ShortNames, Categories, Subresources []string
	Namespaced                           bool
	// RefusesStrategicMerge is set once the server has said so, as it does for custom resources.
	RefusesStrategicMerge atomic.Bool
}

// Path is the address of one object or, without a name, of all of them.
func (r *Resource) Path(namespace, name string) string {
	path := groupPath(r.APIVersion)
	if r.Namespaced && namespace != "" {
		path += "/namespaces/" + segment(namespace)
	}
	path += "/" + r.Plural
	if name != "" {
		path += "/" + segment(name)
	}
	return path
}

// segment keeps a name from leading anywhere else.
func segment(name string) string {
	if strings.Trim(name, ".") == "" {
		name = strings.ReplaceAll(name, ".", "%2E")
	}
	return url.PathEscape(name)
}

func groupPath(apiVersion string) string {
	if group, version, found := strings.Cut(apiVersion, "/"); found {
		return "/apis/" + segment(group) + "/" + segment(version)
	}
	return "/api/" + segment(apiVersion)
}

// UnknownKindError says that the server doesn't serve a kind.
type UnknownKindError struct{ APIVersion, Kind string }

func (e *UnknownKindError) Error() string {
	return fmt.Sprintf("Failed to find exact match for %s.%s by [kind, name, singularName, shortNames]", e.APIVersion, e.Kind)
}

// kinds is what is known about one server.
type kinds struct {
	groups sync.Map // []*Resource by API version
	// defined is when a CustomResourceDefinition was last written, in Unix milliseconds.
	defined atomic.Int64
	// changed is the same for any object.
	changed atomic.Int64
}

func (k *kinds) known(apiVersion string) []*Resource {
	kept, _ := k.groups.Load(apiVersion)
	resources, _ := kept.([]*Resource)
	return resources
}

var servers sync.Map

func kindsOf(machine string, r route) *kinds {
	kept, _ := servers.LoadOrStore([3]string{machine, r.server, r.proxy}, &kinds{})
	known, _ := kept.(*kinds)
	return known
}

// ExpectNewKinds says that a definition was written, whose kind the server will take a moment to serve.
func (c *Client) ExpectNewKinds() {
	c.kinds.groups.Clear()
	c.kinds.defined.Store(time.Now().UnixMilli())
}

// doubt forgets a group when a 404 is about the kind rather than about an object.
func (c *Client) doubt(r *Resource, err error) {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Code == http.StatusNotFound && !refusal.Status.Dict("details").True("name") {
		c.kinds.groups.Delete(r.APIVersion)
	}
}

// How long a custom kind may take to appear: after any task, which may have run kubectl, and after a definition.
const (
	usualLag   = 500 * time.Millisecond
	definedLag = 5 * time.Second
)

// Find returns the resource with that kind, plural, singular or short name.
func (c *Client) Find(ctx context.Context, apiVersion, kind string) (*Resource, error) {
	if found := match(c.kinds.known(apiVersion), kind); found != nil {
		return found, nil
	}
	for start := time.Now(); ; {
		resources, err := c.Resources(ctx, apiVersion)
		if err != nil {
			return nil, err
		}
		if found := match(resources, kind); found != nil {
			return found, nil
		}
		if !strings.Contains(apiVersion, "/") {
			return c.findInAnyGroup(ctx, apiVersion, kind)
		}
		settled := time.Since(start) > usualLag && time.Since(time.UnixMilli(c.kinds.defined.Load())) > definedLag
		if settled || !strings.Contains(apiVersion, ".") {
			return nil, &UnknownKindError{apiVersion, kind}
		}
		if err := clock.Sleep(ctx, 50*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

// findInAnyGroup serves a bare version, which is how `kind: Deployment` works without an api_version.
func (c *Client) findInAnyGroup(ctx context.Context, version, kind string) (*Resource, error) {
	all, _, err := c.APIVersions(ctx)
	if err != nil {
		return nil, err
	}
	for _, fresh := range []bool{false, true} {
		var found []*Resource
		for _, apiVersion := range all {
			if !strings.HasSuffix(apiVersion, "/"+version) {
				continue
			}
			resources := c.kinds.known(apiVersion)
			if fresh {
				if resources, err = c.Resources(ctx, apiVersion); err != nil && Code(err) == 0 {
					return nil, err
				}
			}
			if r := match(resources, kind); r != nil {
				found = append(found, r)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
	}
	return nil, &UnknownKindError{version, kind}
}

func match(resources []*Resource, name string) *Resource {
	for _, r := range resources {
		if name != "" && (r.Kind == name || r.Plural == name || r.Singular == name || slices.Contains(r.ShortNames, name)) {
			return r
		}
	}
	return nil
}

// Resources asks the server what it serves under one API version.
func (c *Client) Resources(ctx context.Context, apiVersion string) ([]*Resource, error) {
	list, err := c.Do(ctx, Request{Method: http.MethodGet, Path: groupPath(apiVersion)})
	if err != nil && Code(err) != http.StatusNotFound {
		return nil, err
	}
	var resources []*Resource
	subresources, readable := map[string][]string{}, 0
	for _, r := range object.Dicts(list.Value("resources")) {
		if parent, name, nested := strings.Cut(r.Text("name"), "/"); nested {
			subresources[parent] = append(subresources[parent], name)
			continue
		}
		plural := r.Text("name")
		// OpenShift lists a write-only resource of the same kind before its templates.
		position := len(resources)
		if slices.Contains(value.Strings(r.Value("verbs")), "get") {
			position, readable = readable, readable+1
		}
		resources = slices.Insert(resources, position, &Resource{
			APIVersion: apiVersion, Kind: r.Text("kind"), Plural: plural, Namespaced: r.True("namespaced"),
			// Servers before 1.27 leave the singular out, and the Python client then drops the last letter.
			Singular:   cmp.Or(r.Text("singularName"), plural[:max(0, len(plural)-1)]),
			ShortNames: value.Strings(r.Value("shortNames")), Categories: value.Strings(r.Value("categories")),
		})
	}
	for _, r := range resources {
		r.Subresources = subresources[r.Plural]
	}
	c.kinds.groups.Store(apiVersion, resources)
	return resources, nil
}

// APIVersions lists every group's versions, and those among them that the server prefers.
func (c *Client) APIVersions(ctx context.Context) (all, preferred []string, err error) {
	list, err := c.Do(ctx, Request{Method: http.MethodGet, Path: "/apis"})
	all, preferred = []string{"v1"}, []string{"v1"}
	for _, group := range object.Dicts(list.Value("groups")) {
		preferred = append(preferred, group.Dict("preferredVersion").Text("groupVersion"))
		for _, version := range object.Dicts(group.Value("versions")) {
			all = append(all, version.Text("groupVersion"))
		}
	}
	return all, preferred, err
}
