package pyhttp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/jlaffaye/ftp"

	"goplay/internal/py/pyurl"
)

func openFile(m Machine, a *address) (*Response, error) {
	name := pyurl.Unquote(a.target)
	file, err := m.OpenFile(name)
	if err != nil {
		return nil, unreachable(err)
	}
	kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	header := http.Header{
		"Content-Length": {strconv.FormatInt(file.Size, 10)},
		"Content-Type":   {cmp.Or(kind, "text/plain")},
		"Last-Modified":  {file.Modified.UTC().Format(http.TimeFormat)},
	}
	return &Response{URL: a.text, Header: header, Body: file}, nil
}

func openFTP(ctx context.Context, route Route, a *address) (*Response, error) {
	control, err := endpoint(a.authority, a.scheme)
	if err != nil {
		return nil, err
	}
	server, err := ftp.Dial(control, ftp.DialWithDialFunc(func(_, address string) (net.Conn, error) { return route.dial(ctx, address) }))
	if err != nil {
		return nil, unreachable(err)
	}
	user, password := a.credentials()
	var content *ftp.Response
	if err = server.Login(cmp.Or(user, "anonymous"), cmp.Or(password, "anonymous@")); err == nil {
		content, err = server.Retr(pyurl.Unquote(strings.TrimPrefix(a.target, "/")))
	}
	if err != nil {
		_ = server.Quit()
		return nil, unreachable(fmt.Errorf("ftp error: %w", err))
	}
	return &Response{URL: a.text, Header: http.Header{}, Body: readCloser{ftpContent{content}, server.Quit}}, nil
}

// ftpContent ends with the server's verdict on the transfer, which is the only sign of a short one.
type ftpContent struct{ *ftp.Response }

func (c ftpContent) Read(buffer []byte) (int, error) {
	n, err := c.Response.Read(buffer)
	if errors.Is(err, io.EOF) {
		err = cmp.Or(c.Close(), err)
	}
	return n, err
}
