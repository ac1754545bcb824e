package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"

	"github.com/icholy/digest"
	"github.com/jdx/go-netrc"

	"goplay/internal/py/pypath"
)

func basic(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// chooseCredentials prefers the task's, then the URL's, then those in .netrc.
func (c *client) chooseCredentials(target *url.URL) {
	if c.User == "" && target.User != nil {
		c.User = target.User.Username()
		c.Password, _ = target.User.Password()
	}
	if c.User != "" {
		if c.ForceBasicAuth && c.Header.Get("Authorization") == "" {
			c.Header.Set("Authorization", basic(c.User, c.Password))
		}
		return
	}
	if c.NoNetrc {
		return
	}
	content, _ := c.host.ReadFile(cmp.Or(c.host.Getenv("NETRC"), pypath.ExpandUser(c.host, "~/.netrc")))
	if logins, err := netrc.ParseString(string(content)); err == nil {
		login := cmp.Or(logins.Machine(target.Hostname()), logins.Machine("default"))
		if login != nil && login.Get("login") != "" && login.Get("password") != "" {
			c.Header.Set("Authorization", basic(login.Get("login"), login.Get("password")))
		}
	}
}

// authenticated sends a request, and again with the password if the server asks for one.
func (c *client) authenticated(ctx context.Context, target *url.URL) (*http.Response, error) {
	answer, err := c.send(ctx, target, "")
	if err != nil || answer.StatusCode != http.StatusUnauthorized || c.User == "" || c.ForceBasicAuth || target.Host != c.origin {
		return answer, err
	}
	authorization := ""
	if challenge, err := digest.FindChallenge(answer.Header); err == nil {
		credentials, err := digest.Digest(challenge, digest.Options{
			Method: c.Method, URI: target.RequestURI(), GetBody: c.Body, Count: 1, Username: c.User, Password: c.Password,
		})
		if err == nil {
			authorization = credentials.String()
		}
	} else if strings.Contains(strings.ToLower(strings.Join(answer.Header.Values("WWW-Authenticate"), ",")), "basic") {
		authorization = basic(c.User, c.Password)
	}
	if authorization == "" {
		return answer, nil
	}
	_ = answer.Body.Close()
	return c.send(ctx, target, authorization)
}
