package web

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"

	"goplay/modules/internal/hostfs"
)

// transport is new for each request, because the task's environment and the host's CA roots may have changed.
func (c *client) transport(target *url.URL) (*http.Transport, error) {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true, Proxy: c.proxy, ReadBufferSize: 64 << 10}
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if c.UnixSocket != "" {
			network, address = "unix", c.UnixSocket
		}
		return dial(ctx, network, address, c.Timeout)
	}
	var err error
	if target.Scheme == "https" {
		transport.TLSClientConfig, err = c.tlsConfig(target.Hostname())
	}
	return transport, err
}

// proxy follows Python rather than Go: lower-case names win, loopback is not exempt, and no_proxy holds suffixes.
func (c *client) proxy(request *http.Request) (*url.URL, error) {
	variable := func(name string) string { return cmp.Or(c.host.Getenv(name), c.host.Getenv(strings.ToUpper(name))) }
	address := variable(request.URL.Scheme + "_proxy")
	if c.NoProxy || c.UnixSocket != "" || address == "" || variable("no_proxy") == "*" {
		return nil, nil
	}
	for exempt := range strings.SplitSeq(strings.ToLower(variable("no_proxy")), ",") {
		suffix := "." + strings.TrimLeft(strings.TrimSpace(exempt), ".")
		for _, name := range []string{request.URL.Hostname(), request.URL.Host} {
			if suffix != "." && strings.HasSuffix("."+strings.ToLower(name), suffix) {
				return nil, nil
			}
		}
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return url.Parse(address)
}

func dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &patientConn{conn, timeout}, nil
}

// patientConn fails once nothing has moved in either direction for its timeout.
type patientConn struct {
	net.Conn
	timeout time.Duration
}

func (c *patientConn) Read(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Read(buffer)
}

func (c *patientConn) Write(buffer []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(buffer)
}

// describe words a failed request as Ansible does, since playbooks look for parts of these messages.
func describe(err error) error {
	opening := func(reason string) error { return errors.New("Request failed: <urlopen error " + reason + ">") }
	operation, _ := errors.AsType[*net.OpError](err)
	dialling := operation != nil && (operation.Op == "dial" || operation.Op == "proxyconnect")
	if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
		return opening("[Errno -2] Name or service not known")
	} else if ok {
		return opening("[Errno -3] Temporary failure in name resolution")
	}
	if refused, ok := errors.AsType[*certificateError](err); ok {
		return opening("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: " + refused.Error())
	}
	_, isErrno := errors.AsType[syscall.Errno](err)
	switch {
	case dialling && operation.Timeout():
		return opening("timed out")
	case dialling && operation.Net == "unix":
		return opening(fmt.Sprintf("Invalid Socket File (%s): %s", operation.Addr, hostfs.Describe(err)))
	case dialling && isErrno:
		return opening(hostfs.Describe(err))
	case errors.Is(err, os.ErrDeadlineExceeded):
		return errors.New("Connection failure: timed out")
	case errors.Is(err, io.EOF):
		return errors.New("Connection failure: Remote end closed connection without response")
	case isErrno:
		return fmt.Errorf("Connection failure: %s", hostfs.Describe(err))
	}
	return opening(err.Error())
}

type certificateError struct{ cause error }

func (e *certificateError) Error() string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](e.cause); ok && invalid.Reason == x509.Expired {
		return "certificate has expired"
	}
	if mismatch, ok := errors.AsType[x509.HostnameError](e.cause); ok {
		return "Hostname mismatch, certificate is not valid for '" + mismatch.Host + "'."
	}
	if unknown, ok := errors.AsType[x509.UnknownAuthorityError](e.cause); ok {
		if unknown.Cert != nil && unknown.Cert.Issuer.String() == unknown.Cert.Subject.String() {
			return "self-signed certificate"
		}
		return "unable to get local issuer certificate"
	}
	return e.cause.Error()
}
