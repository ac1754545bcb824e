package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
)

func TestAccessTokenGoesOnlyToItsServer(t *testing.T) {
	seen := map[string]string{}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen[r.URL.Path] = r.Header.Get("Authorization")
		_, _ = fmt.Fprintf(w, `{"access_token": "for-%s"}`, r.PostFormValue("refresh_token"))
	})
	own, other := httptest.NewServer(handler), httptest.NewServer(handler)
	defer own.Close()
	defer other.Close()
	s := &server{address: own.URL, authURL: other.URL + "/sso", token: "offline", client: newClient(false, 5)}
	for _, address := range []string{own.URL + "/own", other.URL + "/other"} {
		if err := s.download(t.Context(), address, "", filepath.Join(t.TempDir(), "f")); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := fmt.Sprint(seen), "map[/other: /own:Bearer for-offline /sso:]"; got != want {
		t.Errorf("credentials were sent as %s, want %s", got, want)
	}
}
