package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/jlaffaye/ftp"

	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/hostfs"
)

func openFile(h host.Host, address string, target *url.URL) (*Response, error) {
	name := cmp.Or(target.Path, target.Opaque)
	info, err := h.Stat(name)
	var file host.File
	if err == nil {
		file, err = h.Open(name)
	}
	if err != nil {
		return nil, fmt.Errorf("Request failed: <urlopen error %s>", hostfs.Describe(err))
	}
	header := http.Header{"Content-Length": {strconv.FormatInt(info.Size, 10)}, "Last-Modified": {info.Modified.UTC().Format(http.TimeFormat)}}
	kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";")
	header.Set("Content-Type", cmp.Or(kind, "text/plain"))
	return &Response{URL: address, Header: header, Body: file}, nil
}

func openFTP(ctx context.Context, address string, target *url.URL, options Options) (*Response, error) {
	server, err := ftp.Dial(net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), "21")),
		ftp.DialWithDialFunc(func(network, address string) (net.Conn, error) { return dial(ctx, network, address, options.Timeout) }))
	if err != nil {
		return nil, describe(err)
	}
	password, _ := target.User.Password()
	var content *ftp.Response
	if err = server.Login(cmp.Or(target.User.Username(), "anonymous"), cmp.Or(password, "anonymous@")); err == nil {
		content, err = server.Retr(strings.TrimPrefix(target.Path, "/"))
	}
	if err != nil {
		_ = server.Quit()
		return nil, fmt.Errorf("Request failed: <urlopen error ftp error: %w>", err)
	}
	return &Response{URL: address, Header: http.Header{}, Body: readCloser{ftpContent{content}, server.Quit}}, nil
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

// FileName is the name under which an answer is saved into a folder. It never leads out of that folder.
func (r *Response) FileName() string {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition"))
	if name := pypath.Base(params["filename"]); name != "" && name != "." && name != ".." {
		return name
	}
	return FileName(r.URL)
}

// FileName is the last part of a URL's path.
func FileName(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		if name := pypath.Base(parsed.EscapedPath()); name != "" && name != "." && name != ".." {
			return name
		}
	}
	return "index.html"
}
