package pyhttp

import (
	"context"
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/icholy/digest"
)

// BasicAuthorization is the header that carries a user and a password.
func BasicAuthorization(user, password string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

// login answers the challenges of one server, and of none that a redirect leads to.
type login struct{ authority, user, password string }

func (l *login) covers(a *address) bool {
	return l != nil && (a.authority == l.authority || a.authority+":"+defaultPorts[a.scheme] == l.authority)
}

// chooseCredentials prefers the caller's, then the URL's, then those in .netrc. As under Ansible, the ones that are sent
// unasked replace the caller's Authorization header, and follow a redirect unless that header is Unredirected.
func (r *request) chooseCredentials() error {
	if r.address.scheme == "ftp" {
		return nil
	}
	user, password := r.User, r.Password
	if user == "" {
		user, password = r.address.credentials()
	}
	switch {
	case user != "" && r.ForceBasicAuth:
		r.Header.Set("Authorization", BasicAuthorization(user, password))
	case user != "":
		r.login = &login{r.address.authority, user, password}
	case !r.NoNetrc:
		entry, err := netrcEntryFor(r.machine, r.address.hostname())
		if err != nil {
			return err
		}
		if entry.login != "" && entry.password != "" {
			r.Header.Set("Authorization", BasicAuthorization(entry.login, entry.password))
		}
	}
	return nil
}

// sendAndLogIn sends the request, and again with the password if the server asks for one.
func (r *request) sendAndLogIn(ctx context.Context) (*Response, error) {
	const maxDigestAttempts = 6 // a server may refuse a right answer because its nonce has gone stale
	authorization := ""
	for attempts := 0; ; attempts++ {
		response, err := r.send(ctx, authorization)
		if err != nil || response.Status != http.StatusUnauthorized || !r.login.covers(r.address) {
			return response, err
		}
		if attempts == maxDigestAttempts {
			response.Reason = "digest auth failed"
			return response, nil
		}
		answer, err := r.answerChallenge(response.Header)
		if err == nil && (answer == "" || answer == authorization) {
			return response, nil
		}
		_ = response.Body.Close()
		if err != nil {
			return nil, err
		}
		authorization = answer
	}
}

var basicChallenge = regexp.MustCompile(`(?i)(^|,)[ \t]*basic[ \t]+realm=`)

// answerChallenge gives the Authorization header, or "" if there is nothing to answer. The first challenge decides.
func (r *request) answerChallenge(header http.Header) (string, error) {
	challenges := header.Values("WWW-Authenticate")
	scheme, _, _ := strings.Cut(header.Get("WWW-Authenticate"), " ")
	switch strings.ToLower(scheme) {
	case "digest":
		return r.answerDigest(challenges[0])
	case "basic", "":
		if slices.ContainsFunc(challenges, basicChallenge.MatchString) {
			return BasicAuthorization(r.login.user, r.login.password), nil
		}
		return "", nil
	}
	return "", errorf(BadValue, "AbstractDigestAuthHandler does not support the following scheme: '%s'", scheme)
}

func (r *request) answerDigest(text string) (string, error) {
	challenge, err := digest.ParseChallenge("Digest" + text[len("Digest"):])
	if err != nil {
		return "", errorf(BadValue, "the server's digest challenge: %v", err)
	}
	credentials, err := digest.Digest(challenge, digest.Options{
		Method: r.Method, URI: r.address.target, GetBody: r.Body, Count: 1, Username: r.login.user, Password: r.login.password,
	})
	if err != nil {
		return "", errorf(BadValue, "the server's digest challenge: %v", err)
	}
	return credentials.String(), nil
}
