package lookups

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"goplay/internal/base/value"
)

func TestDownload(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/private" && user+":"+secret != "ann:key":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = w.Write([]byte(r.UserAgent() + r.Header.Get("X-Extra")))
		}
	}))
	defer server.Close()
	for _, c := range []struct {
		path    string
		options *value.Dict
		want    string
	}{
		{"/moved", value.DictOf("headers", value.DictOf("X-Extra", 1)), "ansible-httpget1"},
		{"/moved", value.DictOf("follow_redirects", "none"), "HTTP Error 302: Found"},
		{"/private", value.DictOf("username", "ann", "password", "key"), "ansible-httpget"},
		{"/private", value.DictOf("username", "ann", "password", "wrong"), "HTTP Error 401: Unauthorized"},
		{"/", value.DictOf("validate_certs", true), "CERTIFICATE_VERIFY_FAILED"},
	} {
		request, err := urlRequest(value.DictOf("validate_certs", false, "use_netrc", false).Update(c.options))
		if err != nil {
			t.Fatal(err)
		}
		body, err := download(server.URL+c.path, request)
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && string(body) != c.want {
			t.Errorf("%s with %s: got %q, %v; want %s", c.path, value.Repr(c.options), body, err, c.want)
		}
	}
}
