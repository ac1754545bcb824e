package galaxy

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/clock"
)

const (
	maxAttempts    = 5
	maxPages       = 1000
	maxAnswerBytes = 64 << 20
)

// server is one Galaxy server's API.
type server struct {
	name, address                   string
	user, password, token           string
	authURL, clientID, clientSecret string
	client                          *http.Client

	accessToken string
	roots       map[string]*url.URL // by API version, once discovered
}

// httpError is an answer other than success.
type httpError struct {
	address, message string
	status           int
}

func (e *httpError) Error() string {
	return fmt.Sprintf("%s (HTTP Code: %d, Message: %s)", e.address, e.status, e.message)
}

func isNotFound(err error) bool {
	failure, ok := errors.AsType[*httpError](err)
	return ok && failure.status == http.StatusNotFound
}

// newHTTPError reads the error bodies of all three versions of the API.
func newHTTPError(response *http.Response) error {
	var body struct {
		Default, Detail, Message string
		Errors                   []struct{ Title, Detail string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&body) // a proxy answers in HTML
	var messages []string
	for _, each := range body.Errors {
		messages = append(messages, cmp.Or(each.Detail, each.Title))
	}
	message := cmp.Or(strings.Join(messages, "; "), body.Message, body.Detail, body.Default, http.StatusText(response.StatusCode))
	return &httpError{withoutSecrets(response.Request.URL.String()), message, response.StatusCode}
}

func (s *server) do(request *http.Request) (*http.Response, error) {
	response, err := s.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		failure.URL = withoutSecrets(failure.URL)
	}
	return response, err
}

// authorization is empty for any host but the server's own.
func (s *server) authorization(ctx context.Context, target *url.URL) (string, error) {
	own, err := url.Parse(s.address)
	switch {
	case err != nil || own.Host != target.Host || own.Scheme != target.Scheme:
	case s.user != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(s.user+":"+s.password)), nil
	case s.authURL != "":
		if s.accessToken == "" {
			err = s.signIn(ctx)
		}
		return "Bearer " + s.accessToken, err
	case s.token != "":
		return "Token " + s.token, nil
	}
	return "", nil
}

// signIn trades an offline token or a client secret for an access token, as Automation Hub requires.
func (s *server) signIn(ctx context.Context) error {
	form := url.Values{"grant_type": {"refresh_token"}, "client_id": {s.clientID}, "refresh_token": {s.token}}
	if s.token == "" {
		form = url.Values{"grant_type": {"client_credentials"}, "client_id": {s.clientID}}
	}
	if s.clientSecret != "" {
		form.Set("client_secret", s.clientSecret)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.authURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := s.do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("could not sign in: %s", newHTTPError(response).Error()) // a 404 here is not a missing collection
	}
	var answer struct {
		Token string `json:"access_token"`
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&answer)
	s.accessToken = answer.Token
	return err
}

// get tries again while the server says that it is busy.
func (s *server) get(ctx context.Context, address string) (io.ReadCloser, error) {
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, 520}
	for attempt := 1; ; attempt++ {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}
		if credentials, err := s.authorization(ctx, request.URL); err != nil {
			return nil, err
		} else if credentials != "" {
			request.Header.Set("Authorization", credentials)
		}
		response, err := s.do(request)
		if err != nil {
			return nil, err
		} else if response.StatusCode == http.StatusOK {
			return response.Body, nil
		}
		err = newHTTPError(response)
		response.Body.Close()
		if attempt == maxAttempts || !slices.Contains(busy, response.StatusCode) {
			return nil, err
		}
		seconds, err := strconv.Atoi(response.Header.Get("Retry-After"))
		if err != nil {
			seconds = 1 << attempt
		}
		if clock.Sleep(ctx, time.Duration(min(seconds, 60))*time.Second) != nil {
			return nil, ctx.Err()
		}
	}
}

func (s *server) getJSON(ctx context.Context, address *url.URL, into any) error {
	body, err := s.get(ctx, address.String())
	if err != nil {
		return err
	}
	defer body.Close()
	if err := json.NewDecoder(io.LimitReader(body, maxAnswerBytes)).Decode(into); err != nil {
		return fmt.Errorf("%s did not answer as a Galaxy server does: %w", withoutSecrets(address.String()), err)
	}
	return nil
}

// download saves an address as a file, and checks its SHA-256 if one is given.
func (s *server) download(ctx context.Context, address, checksum, path string) error {
	if local, isFile := strings.CutPrefix(address, "file://"); isFile && s.address == "" {
		return os.Symlink(local, path)
	}
	body, err := s.get(ctx, address)
	if err != nil {
		return fmt.Errorf("failed to download the file: %w", err)
	}
	defer body.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), http.MaxBytesReader(nil, body, maxArchiveBytes))
	if err = errors.Join(err, file.Close()); err == nil && checksum != "" && checksum != hex.EncodeToString(hash.Sum(nil)) {
		return fmt.Errorf("Mismatch artifact hash with downloaded file %s", withoutSecrets(address))
	}
	return err
}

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
		return errors.Unwrap(err)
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
		address = address.ResolveReference(&url.URL{Path: next.Path, RawQuery: next.RawQuery})
	}
	return nil, fmt.Errorf("%s lists more than %d pages", s.name, maxPages)
}
