package galaxy

import (
	"cmp"
	"context"
	"crypto/sha256"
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
	"goplay/internal/py/pyhttp"
	"goplay/internal/py/pyurl"
)

const (
	maxAttempts    = 7
	maxAnswerBytes = 64 << 20
)

// httpError is an answer other than success.
type httpError struct {
	address, message string
	status           int
	retryAfter       string
}

func (e *httpError) Error() string {
	return fmt.Sprintf("%s (HTTP Code: %d, Message: %s)", e.address, e.status, e.message)
}

func isNotFound(err error) bool {
	failure, ok := errors.AsType[*httpError](err)
	return ok && failure.status == http.StatusNotFound
}

// newHTTPError reads the error bodies of all three versions of the API.
func newHTTPError(response *pyhttp.Response) error {
	var body struct {
		Default, Detail, Message string
		Errors                   []struct{ Title, Detail string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&body) // a proxy answers in HTML
	var messages []string
	for _, each := range body.Errors {
		messages = append(messages, cmp.Or(each.Detail, each.Title))
	}
	message := cmp.Or(strings.Join(messages, "; "), body.Message, body.Detail, body.Default, response.Reason)
	return &httpError{withoutSecrets(response.URL), message, response.Status, response.Header.Get("Retry-After")}
}

// request makes one request, and has read take the body of a successful answer.
func (s *server) request(ctx context.Context, address string, options pyhttp.Options, read func(io.Reader) error) error {
	options.Agent, options.Insecure, options.Timeout = s.agent, s.insecure, s.timeout
	response, err := pyhttp.Open(ctx, pyhttp.Local, address, options)
	if err != nil {
		return fmt.Errorf("%s: %w", withoutSecrets(address), err)
	}
	defer response.Body.Close()
	if !response.OK() {
		return newHTTPError(response)
	}
	return read(response.Body)
}

// get starts again while the server is busy, hangs up or falls silent, so read may be called more than once.
func (s *server) get(ctx context.Context, address string, options pyhttp.Options, read func(io.Reader) error) error {
	for attempt := 1; ; attempt++ {
		credentials, err := s.authorization(ctx, address)
		if err != nil {
			return err
		}
		if credentials != "" {
			options.Header = http.Header{"Authorization": {credentials}}
		}
		err = s.request(ctx, address, options, read)
		pause, again := retryPause(err, attempt)
		if !again || attempt == maxAttempts {
			return err
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func retryPause(err error, attempt int) (pause time.Duration, again bool) {
	busy := []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, 520}
	pause = time.Second << (attempt - 1)
	refusal, refused := errors.AsType[*httpError](err)
	if !refused {
		return pause, pyhttp.Interrupted(err)
	}
	if seconds, err := strconv.Atoi(refusal.retryAfter); err == nil {
		pause = time.Duration(min(seconds, 60)) * time.Second
	}
	return pause, slices.Contains(busy, refusal.status)
}

// getJSON calls the API. Here the credentials follow a redirect, as long as it stays on the server's host.
func (s *server) getJSON(ctx context.Context, address *url.URL, into any) error {
	return s.get(ctx, address.String(), pyhttp.Options{SameHostOnly: []string{"Authorization"}}, func(body io.Reader) error {
		content, err := io.ReadAll(io.LimitReader(body, maxAnswerBytes))
		if err == nil {
			err = json.Unmarshal(content, into)
		}
		if err != nil {
			return fmt.Errorf("%s did not answer as a Galaxy server does: %w", withoutSecrets(address.String()), err)
		}
		return nil
	})
}

// download saves an address as a file, and checks its SHA-256 if one is given.
func (s *server) download(ctx context.Context, address, checksum, path string) error {
	if local, isFile := strings.CutPrefix(address, "file://"); isFile {
		return os.Symlink(local, path)
	}
	// A download is often redirected to a store, which must not learn the token and may refuse a request that has one.
	// An archive that is served with a Content-Encoding would not match its checksum once that was undone.
	options := pyhttp.Options{Unredirected: []string{"Authorization"}, KeepCompressed: true}
	var sum string
	err := s.get(ctx, address, options, func(body io.Reader) (err error) {
		sum, err = save(body, path)
		return err
	})
	if err != nil {
		return fmt.Errorf("failed to download the file: %w", err)
	}
	if checksum != "" && checksum != sum {
		return fmt.Errorf("Mismatch artifact hash with downloaded file %s", withoutSecrets(address))
	}
	return nil
}

// resolveDownload gives the URL that a server names for an archive. It can't name one of the controller's files.
func resolveDownload(base *url.URL, named string) (string, error) {
	address, err := pyurl.Join(base.String(), named)
	if err != nil {
		return "", err
	}
	if parts, _ := pyurl.Split(address); parts.Scheme != "http" && parts.Scheme != "https" {
		return "", fmt.Errorf("the server names %s for the download, which is no http or https URL", withoutSecrets(address))
	}
	return address, nil
}

// save writes an archive, and gives its SHA-256.
func save(body io.Reader, path string) (string, error) {
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), http.MaxBytesReader(nil, io.NopCloser(body), maxArchiveBytes))
	return hex.EncodeToString(hash.Sum(nil)), errors.Join(err, file.Close())
}
