package pyhttp

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// oneServer is a machine on which every name leads to the same server.
type oneServer struct {
	Machine
	address string
}

func (m oneServer) Dial(ctx context.Context, network, _ string, timeout time.Duration) (net.Conn, error) {
	return m.Machine.Dial(ctx, network, m.address, timeout)
}

// appliance starts a TLS server whose certificate OpenSSL has made with these arguments.
func appliance(t *testing.T, config *tls.Config, arguments ...string) (m Machine, certificate string) {
	t.Helper()
	certificate, key := filepath.Join(t.TempDir(), "certificate"), filepath.Join(t.TempDir(), "key")
	arguments = append([]string{"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate}, arguments...)
	if output, err := exec.Command("openssl", arguments...).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	pair, err := tls.LoadX509KeyPair(certificate, key)
	if err != nil {
		t.Fatal(err)
	}
	config.Certificates = []tls.Certificate{pair}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS = config
	server.StartTLS()
	t.Cleanup(server.Close)
	return oneServer{Local, server.Listener.Addr().String()}, certificate
}

func get(t *testing.T, m Machine, host, roots string) error {
	response, err := Open(t.Context(), m, "https://"+host+"/", Options{CAFile: roots, NoProxy: true, NoNetrc: true, Timeout: time.Minute})
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestOldApplianceIsVerified(t *testing.T) {
	onlyRSA := &tls.Config{MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_256_CBC_SHA}}
	m, certificate := appliance(t, onlyRSA, "-subj", "/CN=switch.test", "-set_serial", "-4711")
	if err := get(t, m, "switch.test", certificate); err != nil {
		t.Error(err)
	}
}

func TestWildcardCommonNameCoversOneLabel(t *testing.T) {
	m, certificate := appliance(t, &tls.Config{}, "-subj", "/CN=*.rack.test")
	for host, covered := range map[string]bool{"PDU.rack.test": true, "rack.test": false, "a.pdu.rack.test": false} {
		err := get(t, m, host, certificate)
		if covered && err != nil || !covered && (err == nil || !strings.Contains(err.Error(), "Hostname mismatch")) {
			t.Errorf("%s: got %v", host, err)
		}
	}
}

func TestNameOutsideASCIIIsVerifiedAsPunycode(t *testing.T) {
	m, certificate := appliance(t, &tls.Config{}, "-subj", "/CN=xn--bcher-kva.test")
	if err := get(t, m, "bücher.test", certificate); err != nil {
		t.Error(err)
	}
}
