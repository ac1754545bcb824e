//go:build !noextras

package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"goplay/internal/py/pyhttp"
	"goplay/internal/sdk/host"
)

// Options adjust a request. The zero value is a plain GET.
type Options = pyhttp.Options

// Do makes a request to an http, https, ftp or file URL.
func Do(ctx context.Context, h host.Host, address string, options Options) (*pyhttp.Response, error) {
	response, err := pyhttp.Open(ctx, machine{h}, address, options)
	if failure, ok := errors.AsType[*pyhttp.Error](err); ok {
		return nil, fmt.Errorf("%s%w", introductions[failure.Kind], err)
	}
	return response, err
}

var introductions = map[pyhttp.Kind]string{
	pyhttp.Unreachable:   "Request failed: ",
	pyhttp.Broken:        "Connection failure: ",
	pyhttp.BadStatusLine: "Connection failure: connection was closed before a valid response was received: ",
	pyhttp.Other:         "An unknown error occurred: ",
}

// IsBadValue reports whether a request could not be made as it was described. That fails a module at once, whatever
// statuses it accepts.
func IsBadValue(err error) bool {
	failure, ok := errors.AsType[*pyhttp.Error](err)
	return ok && failure.Kind == pyhttp.BadValue
}

// Open gives the content at a URL. An answer that is no success is an error.
func Open(ctx context.Context, h host.Host, address string, options Options) (io.ReadCloser, error) {
	response, err := Do(ctx, h, address, options)
	if err != nil {
		return nil, err
	}
	if !response.OK() {
		_ = response.Body.Close()
		return nil, errors.New(response.Failure())
	}
	return response.Body, nil
}

// Message is Ansible's summary of an answer.
func Message(response *pyhttp.Response) string {
	if !response.OK() {
		return response.Failure()
	}
	if length := response.Header.Get("Content-Length"); length != "" {
		return "OK (" + length + " bytes)"
	}
	return "OK (unknown bytes)"
}

// machine is a Host as the client sees it.
type machine struct{ host.Host }

func (m machine) OpenFile(path string) (*pyhttp.File, error) {
	info, err := m.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: path, Err: syscall.EISDIR}
	}
	content, err := m.Open(path)
	if err != nil {
		return nil, err
	}
	return &pyhttp.File{
		ReadCloser: content, Size: info.Size, Modified: info.Modified, Perm: fs.FileMode(info.Perm).Perm(), Foreign: info.UID != os.Getuid(),
	}, nil
}
