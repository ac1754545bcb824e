package cluster

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"goplay/internal/py/pwd"
)

// These tests script the answers that a real server can't be made to give on demand.

type emptyMachine struct{}

func (emptyMachine) Identity() string                                 { return "empty" }
func (emptyMachine) Environ() []string                                { return nil }
func (emptyMachine) User(string) (*pwd.User, error)                   { return nil, nil }
func (emptyMachine) Getenv(string) string                             { return "" }
func (emptyMachine) ReadFile(context.Context, string) ([]byte, error) { return nil, fs.ErrNotExist }
func (emptyMachine) Output(context.Context, Command) ([]byte, error) {
	return nil, fs.ErrNotExist
}

func (emptyMachine) Dial(ctx context.Context, network, address string, _ time.Duration) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

type exchange struct {
	request string
	code    int
	answer  string
}

// scripted returns a client whose server expects exactly these requests.
func scripted(t *testing.T, script ...exchange) *Client {
	t.Helper()
	pending := make(chan exchange, len(script))
	for _, e := range script {
		pending <- e
	}
	close(pending)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := <-pending
		if r.RequestURI != next.request {
			t.Errorf("got a request for %s, want %q", r.RequestURI, next.request)
			next.code = http.StatusTeapot
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(next.code)
		fmt.Fprint(w, next.answer)
	}))
	client, err := Connect(t.Context(), emptyMachine{}, &Options{Host: server.URL, Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		client.Close()
		server.Close()
		for e := range pending {
			t.Errorf("no request for %s", e.request)
		}
	})
	return client
}

func pods() *Resource {
	return &Resource{APIVersion: "v1", Kind: "Pod", Plural: "pods", Namespaced: true}
}

func TestThrottledRequestIsRepeated(t *testing.T) {
	const path = "/api/v1/namespaces/n/pods/p"
	client := scripted(t, exchange{path, 429, ""}, exchange{path, 503, ""}, exchange{path, 200, `{"kind": "Pod"}`})
	if pod, err := client.Get(t.Context(), pods(), "n", "p"); err != nil || pod.Text("kind") != "Pod" {
		t.Errorf("got %v, %v", pod, err)
	}
}

func TestExpiredListStartsAgain(t *testing.T) {
	client := scripted(t,
		exchange{"/api/v1/pods?limit=500", 200, `{"metadata": {"continue": "next"}, "items": [{"n": "stale"}]}`},
		exchange{"/api/v1/pods?continue=next&limit=500", 410, ""},
		exchange{"/api/v1/pods", 200, `{"items": [{"n": "fresh"}]}`},
	)
	if items, err := client.List(t.Context(), pods(), "", nil, nil); err != nil || len(items) != 1 || items[0].Text("n") != "fresh" {
		t.Errorf("got %v, %v", items, err)
	}
}

func TestDiscoveryIsKeptAndRefreshedOnAMiss(t *testing.T) {
	const group = "/apis/template.openshift.io/v1"
	client := scripted(t,
		exchange{group, 200, `{"resources": [{"name": "processedtemplates", "kind": "Template", "verbs": ["create"]},
			{"name": "templates", "kind": "Template", "verbs": ["create", "get"]}]}`},
		exchange{group, 200, `{"resources": [{"name": "templateinstances", "kind": "TemplateInstance"}]}`},
	)
	for _, kind := range []string{"Template", "Template", "TemplateInstance"} {
		if r, err := client.Find(t.Context(), "template.openshift.io/v1", kind); err != nil || r.Plural != strings.ToLower(kind)+"s" {
			t.Errorf("%s: got %v, %v", kind, r, err)
		}
	}
}

func TestNameStaysOneSegment(t *testing.T) {
	client := scripted(t, exchange{"/api/v1/namespaces/%252E%252E/pods/a%2Fb%3Fc", 404, ""})
	if pod, err := client.Get(t.Context(), pods(), "..", "a/b?c"); pod != nil || err != nil {
		t.Errorf("got %v, %v", pod, err)
	}
}

// No real server has taken a password since Kubernetes 1.19, but a proxy in front of one may.
func TestUsernameAndPasswordAreSent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		fmt.Fprintf(w, `{"login": "%s %s"}`, user, password)
	}))
	defer server.Close()
	client, err := Connect(t.Context(), emptyMachine{}, &Options{Host: server.URL, Username: "me", Password: "sesame"})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if answer, err := client.Get(t.Context(), pods(), "n", "p"); answer.Text("login") != "me sesame" {
		t.Errorf("got %v, %v", answer, err)
	}
}

func TestBrokenKubeconfigIsNotQuoted(t *testing.T) {
	_, err := ParseKubeconfig("config", []byte("users:\n- user: {token: *sesame}\n"))
	if err == nil || strings.Contains(err.Error(), "sesame") || !strings.Contains(err.Error(), "config") {
		t.Errorf("got %v", err)
	}
}

func TestTokenFollowsARedirectOnlyWithinItsServer(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusTemporaryRedirect)
			return
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"seen": "%s %s %s"}`, r.Method, body, r.Header.Get("Authorization"))
	})
	own, other := httptest.NewServer(handler), httptest.NewServer(handler)
	defer own.Close()
	defer other.Close()
	client, err := Connect(t.Context(), emptyMachine{}, &Options{Host: own.URL, Token: "token"})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for to, want := range map[string]string{"/moved": "PUT 7 Bearer token", other.URL: "PUT 7 "} {
		answer, err := client.Do(t.Context(), Request{Method: http.MethodPut, Path: "/", Query: url.Values{"to": {to}}, Body: 7})
		if answer.Text("seen") != want {
			t.Errorf("%s: got %q, %v, want %q", to, answer.Text("seen"), err, want)
		}
	}
}

func TestKindIsFoundInLowerCaseWithoutASingularName(t *testing.T) {
	client := scripted(t, exchange{"/apis/batch/v1", 200, `{"resources": [{"name": "cronjobs", "singularName": "", "kind": "CronJob"}]}`})
	if r, err := client.Find(t.Context(), "batch/v1", "cronjob"); err != nil || r.Kind != "CronJob" {
		t.Errorf("got %v, %v", r, err)
	}
}

// issuer is a machine whose exec plugin prints a new token each time, which names the folder that it ran in.
type issuer struct {
	emptyMachine
	lifetime time.Duration
	issued   int
}

func (m *issuer) Output(_ context.Context, command Command) ([]byte, error) {
	m.issued++
	expiry := time.Now().Add(m.lifetime).Format(time.RFC3339)
	return fmt.Appendf(nil, `{"status": {"token": "%s-%d", "expirationTimestamp": "%s"}}`, command.Folder, m.issued, expiry), nil
}

func TestPluginRunsAgainOnlyWhenItsTokenIsDue(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"login": %q}`, r.Header.Get("Authorization"))
	}))
	defer server.Close()
	config, err := ParseKubeconfig("/etc/east/config", fmt.Appendf(nil, `
current-context: c
contexts: [{name: c, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: %q}}]
users: [{name: u, user: {exec: {command: login}}}]`, server.URL))
	if err != nil {
		t.Fatal(err)
	}
	for lifetime, isKept := range map[time.Duration]bool{time.Hour: true, -time.Second: false} {
		client, err := Connect(t.Context(), &issuer{lifetime: lifetime}, &Options{Kubeconfigs: []*Kubeconfig{config}})
		if err != nil {
			t.Fatal(err)
		}
		first, _ := client.Get(t.Context(), pods(), "n", "p")
		second, _ := client.Get(t.Context(), pods(), "n", "p")
		client.Close()
		if !strings.HasPrefix(second.Text("login"), "Bearer /etc/east-") || (first.Text("login") == second.Text("login")) != isKept {
			t.Errorf("tokens that last %s: got %v, then %v", lifetime, first.Text("login"), second.Text("login"))
		}
	}
}
