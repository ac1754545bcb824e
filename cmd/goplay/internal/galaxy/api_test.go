package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// witness is a server that notes the credentials of each request, and redirects one that has a `to` parameter.
type witness struct {
	// own is its address, and foreign the same under another host's name.
	own, foreign string
	mutex        sync.Mutex
	seen         []string
}

func newWitness(t *testing.T) *witness {
	w := &witness{}
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.own = server.URL
	w.foreign = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return w
}

func (w *witness) ServeHTTP(answer http.ResponseWriter, r *http.Request) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.seen = append(w.seen, r.URL.Path+"="+r.Header.Get("Authorization"))
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(answer, r, to, http.StatusFound)
		return
	}
	_, _ = fmt.Fprintf(answer, `{"access_token": "%s-%d", "expires_in": 300}`, r.PostFormValue("refresh_token"), len(w.seen))
}

func (w *witness) expect(t *testing.T, want string) {
	t.Helper()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if got := strings.Join(w.seen, ", "); got != want {
		t.Errorf("the requests were %s, want %s", got, want)
	}
}

func mustDownload(t *testing.T, s *server, address string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "archive")
	if err := s.download(t.Context(), address, "", path); err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestAccessTokenGoesOnlyToItsServer(t *testing.T) {
	w := newWitness(t)
	s := &server{address: w.own, credentials: credentials{authURL: w.foreign + "/sso", token: "offline"}}
	mustDownload(t, s, w.own+"/own")
	mustDownload(t, s, w.foreign+"/other")
	w.expect(t, "/sso=, /own=Bearer offline-1, /other=")
}

func TestNoCredentialsFollowARedirectedDownload(t *testing.T) {
	w := newWitness(t)
	mustDownload(t, &server{address: w.own, credentials: credentials{user: "me", password: "pw"}}, w.own+"/archive?to=/store")
	w.expect(t, "/archive=Basic bWU6cHc=, /store=")
}

func TestTokenFollowsARedirectedCallOnlyOnItsHost(t *testing.T) {
	w := newWitness(t)
	s := &server{address: w.own, credentials: credentials{token: "t"}}
	for _, to := range []string{"/moved", w.foreign + "/away"} {
		address, _ := url.Parse(w.own + "/api?to=" + to)
		if err := s.getJSON(t.Context(), address, new(struct{})); err != nil {
			t.Fatal(err)
		}
	}
	w.expect(t, "/api=Token t, /moved=Token t, /api=Token t, /away=")
}

func TestAccessTokenIsRenewedBeforeItExpires(t *testing.T) {
	w := newWitness(t)
	s := &server{address: w.own, credentials: credentials{authURL: w.own + "/sso", token: "offline"}}
	mustDownload(t, s, w.own+"/a")
	mustDownload(t, s, w.own+"/b")
	s.renewal = s.renewal.Add(-290 * time.Second) // as if that much of its 300 had passed
	mustDownload(t, s, w.own+"/c")
	w.expect(t, "/sso=, /a=Bearer offline-1, /b=Bearer offline-1, /sso=, /c=Bearer offline-4")
}

func TestInterruptedDownloadStartsAgain(t *testing.T) {
	faults := map[string]func(http.ResponseWriter, *http.Request){
		"hang-up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = fmt.Fprint(w, "the first part of it")
		},
		"silence": func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprint(w, "the first part of it")
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		},
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first := make(chan bool, 1)
			first <- true
			close(first)
			hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if <-first {
					fault(w, r)
					return
				}
				_, _ = fmt.Fprint(w, "whole")
			}))
			defer hub.Close()
			if got := mustDownload(t, &server{connection: connection{timeout: time.Second}}, hub.URL); got != "whole" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestServerCannotNameALocalFile(t *testing.T) {
	base, _ := url.Parse("https://hub.test/api/")
	if address, err := resolveDownload(base, "file:///etc/shadow"); err == nil {
		t.Errorf("got %s", address)
	}
}

func TestWithoutSecrets(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:p%w#d@hub.test/a.tar.gz?signature=x": "https://hub.test/a.tar.gz",
		"git+https://me:a/b@hub.test/a.git":              "git+https://hub.test/a.git",
		"https://hub.test:8443/@scope/a":                 "https://hub.test:8443/@scope/a",
		"git@hub.test:a/b.git":                           "git@hub.test:a/b.git",
	} {
		if got := withoutSecrets(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestDownloadWithoutATokenUsesNetrc(t *testing.T) {
	netrc := filepath.Join(t.TempDir(), "netrc")
	if err := os.WriteFile(netrc, []byte("machine localhost login ann password tulip\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("NETRC", netrc)
	w := newWitness(t)
	mustDownload(t, &server{}, w.foreign+"/listed")
	mustDownload(t, &server{}, w.own+"/unlisted")
	w.expect(t, "/listed=Basic YW5uOnR1bGlw, /unlisted=")
}
