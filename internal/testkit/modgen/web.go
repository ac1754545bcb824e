package modgen

import (
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

const (
	// WebAddress is where the drawn calls expect Web, on the controller of their test host.
	WebAddress = ":8080"
	// WebURL is the start of their URLs.
	WebURL = "http://controller" + WebAddress

	servedText = "one\ntwo\nthree\n"
)

// Web answers the drawn requests, the same way every time.
func Web() http.Handler {
	mux := http.NewServeMux()
	serve := func(pattern, content string, header http.Header) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			maps.Copy(w.Header(), header)
			http.ServeContent(w, r, "", fileTime.AddDate(1, 0, 0), strings.NewReader(content))
		})
	}
	serve("/{$}", "index\n", nil)
	serve("/text", servedText, nil)
	serve("/empty", "", nil)
	serve("/json", `{"a": [1, 2.5, null]}`, http.Header{"Content-Type": {"application/json"}})
	serve("/named", servedText, http.Header{"Content-Disposition": {`attachment; filename="a.txt"`}})
	serve("/sums", fmt.Sprintf("%x  text\n", sha256.Sum256([]byte(servedText))), nil)
	mux.Handle("/moved", http.RedirectHandler("/text", http.StatusFound))
	mux.HandleFunc("/echo", echo)
	mux.HandleFunc("/private", private)
	mux.HandleFunc("/gzip", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		defer packer.Close()
		fmt.Fprint(packer, servedText)
	})
	mux.HandleFunc("/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		w.WriteHeader(max(code, http.StatusOK))
	})
	return mux
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %q\n", r.Method, body)
	for _, name := range []string{"Authorization", "Cache-Control", "Content-Type", "User-Agent", "X-Drawn"} {
		fmt.Fprintf(w, "%s: %q\n", name, r.Header.Values(name))
	}
}

func private(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != "pass-word" {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
	}
	fmt.Fprint(w, servedText)
}
