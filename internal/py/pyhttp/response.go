package pyhttp

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Response is a server's last answer. Status is 0 for a file or FTP URL.
type Response struct {
	// URL is where the answer came from, without credentials.
	URL     string
	Status  int
	Reason  string
	Header  http.Header
	Cookies []Cookie
	Body    io.ReadCloser
}

// OK reports whether the request succeeded.
func (r *Response) OK() bool { return r.Status == 0 || r.Status/100 == 2 }

// Failure words an answer that is no success as Python's HTTPError does.
func (r *Response) Failure() string { return fmt.Sprintf("HTTP Error %d: %s", r.Status, r.Reason) }

// Parameter gives a parameter of a header such as Content-Type. Unlike package mime, it asks for no quotes around
// punctuation, and overlooks faults in the rest of the header.
func (r *Response) Parameter(header, name string) string {
	for _, field := range splitOutsideQuotes(r.Header.Get(header), ';') {
		key, content, _ := strings.Cut(field, "=")
		if !strings.EqualFold(strings.TrimSpace(key), name) {
			continue
		}
		content = strings.TrimSpace(content)
		if len(content) > 1 && content[0] == '"' && content[len(content)-1] == '"' {
			return strings.NewReplacer(`\\`, `\`, `\"`, `"`).Replace(content[1 : len(content)-1])
		}
		return content
	}
	return ""
}

func splitOutsideQuotes(text string, separator byte) (fields []string) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && quoted:
			i++
		case text[i] == '"':
			quoted = !quoted
		case text[i] == separator && !quoted:
			fields = append(fields, text[start:i])
			start = i + 1
		}
	}
	return append(fields, text[start:])
}

// decompress undoes a Content-Encoding of gzip.
func (r *Response) decompress() error {
	if !strings.EqualFold(r.Header.Get("Content-Encoding"), "gzip") {
		return nil
	}
	plain, err := gzip.NewReader(r.Body)
	if errors.Is(err, io.EOF) { // there is no body, as in the answer to HEAD
		return nil
	} else if err != nil {
		_ = r.Body.Close()
		return errorf(Other, "the answer is not the gzip that it claims to be: %v", err)
	}
	r.Body = readCloser{plain, r.Body.Close}
	return nil
}

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }
