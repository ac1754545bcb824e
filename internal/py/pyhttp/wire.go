package pyhttp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/py/pycodec"
)

const maxHeadBytes = 8 << 20

// requestHead spells out a request's line and headers. net/http can't: it escapes the target by rules of its own.
func requestHead(method, target string, header http.Header) ([]byte, error) {
	if err := checkPrintable(target); err != nil {
		return nil, err
	}
	line := method + " " + target + " HTTP/1.1"
	if _, err := pycodec.Encode(line, "ascii", pycodec.Strict); err != nil {
		return nil, errorf(BadValue, "%v", err)
	}
	head := []byte(line + "\r\n")
	for _, name := range slices.Sorted(maps.Keys(header)) {
		field, err := headerLine(name, header[name][0])
		if err != nil {
			return nil, err
		}
		head = append(head, field...)
	}
	return append(head, "\r\n"...), nil
}

// headerLine never quotes the content in an error, since that may be a token.
func headerLine(name, content string) (string, error) {
	if name == "" || unicode.IsSpace(rune(name[0])) || strings.ContainsFunc(name, func(r rune) bool { return r == ':' || r < ' ' || r > '~' }) {
		return "", errorf(BadValue, "Invalid header name %s", value.Repr(value.Bytes(name)))
	}
	unfolded := strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "").Replace(content)
	if strings.ContainsAny(unfolded, "\r\n") {
		return "", errorf(BadValue, "Invalid header value: that of %s holds a line break", name)
	}
	encoded, err := pycodec.Encode(content, "latin-1", pycodec.Strict)
	if err != nil {
		return "", errorf(BadValue, "'latin-1' codec can't encode the value of the header %s", name)
	}
	return titleCase(name) + ": " + encoded + "\r\n", nil
}

// titleCase is str.title, which unlike Go's canonical form starts a word after a digit or an underscore too.
func titleCase(name string) string {
	letters := []rune(strings.ToLower(name))
	for i, letter := range letters {
		if i == 0 || !unicode.IsLetter(letters[i-1]) {
			letters[i] = unicode.ToUpper(letter)
		}
	}
	return string(letters)
}

func writeRequest(conn io.Writer, head []byte, body io.Reader, chunked bool) error {
	buffered := bufio.NewWriterSize(conn, 64<<10)
	_, _ = buffered.Write(head) // an error shows in Flush
	var err error
	switch {
	case body == nil:
	case chunked:
		chunks := httputil.NewChunkedWriter(buffered)
		_, err = io.Copy(chunks, body)
		_ = chunks.Close()
		_, _ = buffered.WriteString("\r\n")
	default:
		_, err = io.Copy(buffered, body)
	}
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// readResponse reads as far as the body, past any "100 Continue".
func readResponse(from *bufio.Reader, method string) (*Response, error) {
	for {
		statusLine, fields, err := readHead(from)
		if err != nil {
			return nil, err
		}
		status := statusLinePattern.FindStringSubmatch(statusLine)
		response := &Response{Reason: fromLatin1(strings.TrimSpace(status[2]))}
		response.Status, _ = strconv.Atoi(status[1]) // it is three digits
		if response.Status == http.StatusContinue {
			continue
		}
		header, err := textproto.NewReader(bufio.NewReader(strings.NewReader(fromLatin1(string(fields))))).ReadMIMEHeader()
		if err == nil {
			response.Header = http.Header(header)
			response.Body, err = bodyOf(response, from, method)
		}
		if err != nil {
			return nil, errorf(Other, "the answer is not HTTP that goplay can read: %v", err)
		}
		return response, nil
	}
}

// bodyOf has net/http find the body's end. It is shown only the header that Python goes by, since it refuses odd
// lengths and encodings that Python overlooks, and ignores the chunks of an HTTP/1.0 server.
func bodyOf(response *Response, from io.Reader, method string) (io.ReadCloser, error) {
	head := fmt.Sprintf("HTTP/1.1 %d\r\n", response.Status)
	if strings.EqualFold(response.Header.Get("Transfer-Encoding"), "chunked") {
		head += "Transfer-Encoding: chunked\r\n"
	} else if length, err := strconv.ParseUint(response.Header.Get("Content-Length"), 10, 63); err == nil {
		head += fmt.Sprintf("Content-Length: %d\r\n", length)
	}
	framed, err := http.ReadResponse(bufio.NewReader(io.MultiReader(strings.NewReader(head+"\r\n"), from)), &http.Request{Method: method})
	if err != nil {
		return nil, err
	}
	return framed.Body, nil
}

var statusLinePattern = regexp.MustCompile(`^HTTP/\S+\s+([1-9]\d\d)\s(.*)`)

// readHead reads the status line, and the header lines up to and including the empty one.
func readHead(from *bufio.Reader) (statusLine string, fields []byte, err error) {
	line, err := from.ReadSlice('\n')
	if len(line) == 0 {
		return "", nil, broken(err)
	} else if !statusLinePattern.Match(line) {
		return "", nil, errorf(BadStatusLine, "%s", fromLatin1(string(line)))
	}
	statusLine = string(line)
	for len(fields) < maxHeadBytes {
		line, err := from.ReadSlice('\n')
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			return "", nil, errorf(Other, "got more than %d bytes when reading header line", from.Size())
		case errors.Is(err, io.EOF): // Python takes a hang-up for the end of the headers
			return statusLine, fmt.Appendf(fields, "%s\r\n\r\n", line), nil
		case err != nil:
			return "", nil, broken(err)
		}
		fields = append(fields, line...)
		if len(bytes.TrimRight(line, "\r\n")) == 0 {
			return statusLine, fields, nil
		}
	}
	return "", nil, errorf(Other, "got more than %d bytes of headers", maxHeadBytes)
}

func fromLatin1(raw string) string {
	text, _ := pycodec.Decode(raw, "latin-1", pycodec.Strict) // every byte is a character
	return text
}
