package cases

import (
	"compress/gzip"
	"crypto/md5"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/icholy/digest"
	"github.com/rogpeppe/go-internal/testscript"
)

// web is `web FOLDER`: it serves the folder, and the paths of webHandler, on loopback until the case ends. The addresses
// are $HTTP, $HTTPS and the socket $HTTP_SOCKET. The TLS server's certificate and key are cert.pem and key.pem.
func web(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: web FOLDER")
	}
	handler := webHandler(ts.MkAbs(args[0]))
	plain := httptest.NewServer(handler)
	secure := httptest.NewUnstartedServer(handler)
	secure.TLS = &tls.Config{ClientAuth: tls.RequestClientCert, MaxVersion: tls.VersionTLS12}
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	socket, err := net.Listen("unix", ts.MkAbs("s"))
	ts.Check(err)
	go func() { _ = http.Serve(socket, handler) }()
	ts.Defer(func() {
		plain.Close()
		secure.Close()
		_ = socket.Close()
	})
	key, err := x509.MarshalPKCS8PrivateKey(secure.TLS.Certificates[0].PrivateKey)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	ts.Check(os.WriteFile(ts.MkAbs("cert.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	ts.Setenv("HTTP", plain.URL)
	ts.Setenv("HTTPS", secure.URL)
	ts.Setenv("HTTP_SOCKET", ts.MkAbs("s"))
}

func webHandler(folder string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(folder)))
	mux.HandleFunc("/echo", echoRequest)
	mux.Handle("/moved", http.RedirectHandler("/echo", http.StatusFound))
	mux.HandleFunc("/digest", askForDigest)
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		for name, values := range r.URL.Query() {
			w.Header()[http.CanonicalHeaderKey(name)] = values
		}
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(code)
		fmt.Fprintln(w, "status", code)
	})
	mux.HandleFunc("/basic", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	mux.HandleFunc("/gzip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		compressor := gzip.NewWriter(w)
		fmt.Fprintln(compressor, "squeezed")
		_ = compressor.Close()
	})
	mux.HandleFunc("/short", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprintln(w, "cut off")
	})
	mux.HandleFunc("/silent", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-time.After(8 * time.Second):
		}
	})
	return mux
}

func echoRequest(w http.ResponseWriter, r *http.Request) {
	seen := map[string]any{"method": r.Method}
	for _, name := range []string{"User-Agent", "Authorization", "Content-Type", "Cookie", "Cache-Control", "X-One", "X-Two"} {
		if content, _, _ := strings.Cut(r.Header.Get(name), "; boundary"); content != "" {
			seen[name] = content
		}
	}
	if parts, err := r.MultipartReader(); err == nil {
		for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
			content, _ := io.ReadAll(part)
			seen["part "+part.FormName()] = []string{part.FileName(), part.Header.Get("Content-Type"), string(content)}
		}
	} else if body, _ := io.ReadAll(r.Body); len(body) > 0 {
		seen["body"] = string(body)
	}
	if r.URL.IsAbs() {
		seen["proxied"] = true
	}
	if r.TLS != nil {
		seen["client certificates"] = len(r.TLS.PeerCertificates)
		if r.URL.Query().Has("cipher") {
			seen["cipher"] = tls.CipherSuiteName(r.TLS.CipherSuite)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(seen)
}

// askForDigest checks the answer by RFC 2617's formula.
func askForDigest(w http.ResponseWriter, r *http.Request) {
	sum := func(parts ...string) string { return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":")))) }
	given, err := digest.ParseCredentials(r.Header.Get("Authorization"))
	if err != nil || given.Response != sum(sum("me", "test", "sesame"), "n", fmt.Sprintf("%08x", given.Nc), given.Cnonce, "auth", sum(r.Method, r.URL.Path)) {
		w.Header().Set("WWW-Authenticate", `Digest realm="test", nonce="n", qop="auth"`)
		w.WriteHeader(http.StatusUnauthorized)
	}
}
