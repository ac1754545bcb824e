package galaxy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"goplay/internal/py/pyhttp"
)

// credentials are what one server is told about the user.
type credentials struct {
	user, password, token           string
	authURL, clientID, clientSecret string

	// session is the Authorization header that authURL has issued. It is replaced at renewal, unless that is zero.
	session string
	renewal time.Time
}

// authorization gives the Authorization header for a URL. It is empty for any host but the server's own.
func (s *server) authorization(ctx context.Context, address string) (string, error) {
	switch {
	case !pyhttp.StaysOnHost(s.address, address):
	case s.user != "":
		return pyhttp.BasicAuthorization(s.user, s.password), nil
	case s.authURL != "":
		if s.session == "" || !s.renewal.IsZero() && time.Now().After(s.renewal) {
			if err := s.signIn(ctx); err != nil {
				return "", fmt.Errorf("could not sign in: %s", err.Error()) // a 404 here is not a missing collection
			}
		}
		return s.session, nil
	case s.token != "":
		return "Token " + s.token, nil
	}
	return "", nil
}

// signIn trades a client secret or an offline token for an access token, as Automation Hub requires.
func (s *server) signIn(ctx context.Context) error {
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {s.clientID}, "refresh_token": {s.token}}
	if s.clientSecret != "" {
		form = url.Values{"grant_type": {"client_credentials"}, "client_id": {s.clientID}, "client_secret": {s.clientSecret}, "scope": {"api.console"}}
	}
	body := form.Encode()
	options := pyhttp.Options{
		Method:   http.MethodPost,
		Body:     func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil },
		BodySize: int64(len(body)),
	}
	var answer struct {
		Token   string  `json:"access_token"`
		Type    string  `json:"token_type"`
		Seconds float64 `json:"expires_in"`
	}
	err := s.request(ctx, s.authURL, options, func(body io.Reader) error {
		return json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(&answer)
	})
	if err != nil {
		return err
	} else if answer.Token == "" {
		return errors.New("the answer holds no access_token")
	}
	s.session = cmp.Or(answer.Type, "Bearer") + " " + answer.Token
	if answer.Seconds > 0 {
		// Early, so that it doesn't expire on its way to the server.
		s.renewal = time.Now().Add(time.Duration(answer.Seconds*float64(time.Second)) * 2 / 3)
	}
	return nil
}
