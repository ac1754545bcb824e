package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"path"
	"slices"
	"strings"

	"goplay/modules/internal/hostfs"
)

func (c *client) tlsConfig(serverName string) (config *tls.Config, err error) {
	// Go's own verification is replaced by verify, which takes its roots from the Host.
	config = &tls.Config{InsecureSkipVerify: true, Renegotiation: tls.RenegotiateOnceAsClient}
	if !c.Insecure {
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if err := c.verify(state.PeerCertificates, cmp.Or(state.ServerName, serverName)); err != nil {
				return &certificateError{err}
			}
			return nil
		}
	}
	if c.CAFile != "" {
		if _, err := c.host.Stat(c.CAFile); err != nil {
			return nil, err
		}
	}
	if c.ClientCert != "" {
		certificate, err := c.clientCertificate()
		if err != nil {
			return nil, err
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil }
	}
	config.CipherSuites, err = cipherSuites(c.Ciphers)
	return config, err
}

func (c *client) clientCertificate() (tls.Certificate, error) {
	chain, err := c.host.ReadFile(c.ClientCert)
	if err != nil {
		return tls.Certificate{}, err
	}
	key, err := c.host.ReadFile(cmp.Or(c.ClientKey, c.ClientCert))
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(chain, key)
}

func (c *client) verify(chain []*x509.Certificate, name string) error {
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	trust := func(files []string) error {
		for _, file := range files {
			content, _ := c.host.ReadFile(file)
			options.Roots.AppendCertsFromPEM(content)
		}
		_, err := chain[0].Verify(options)
		return err
	}
	// The bundle nearly always has the root, which spares reading the folders.
	err := trust(c.bundles())
	if err != nil && c.CAFile == "" {
		err = trust(c.looseRoots())
	}
	// Unlike Go, OpenSSL falls back on the common name, and private CAs rely on that.
	if err != nil || len(chain[0].DNSNames) == 0 && strings.EqualFold(chain[0].Subject.CommonName, name) {
		return err
	}
	return chain[0].VerifyHostname(name)
}

func (c *client) bundles() []string {
	if file := cmp.Or(c.CAFile, c.host.Getenv("SSL_CERT_FILE")); file != "" {
		return []string{file}
	}
	return []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
}

func (c *client) looseRoots() (files []string) {
	folders := append(strings.Split(c.host.Getenv("SSL_CERT_DIR"), ":"),
		"/etc/ssl/certs", "/etc/pki/ca-trust/extracted/pem", "/etc/pki/tls/certs", "/usr/share/ca-certificates/cacert.org", "/etc/ansible")
	for _, folder := range folders {
		names, _ := c.host.ReadDir(folder)
		for _, name := range names {
			if file := path.Join(folder, name); slices.Contains([]string{".pem", ".crt", ".cer", ".0"}, path.Ext(name)) && hostfs.IsFile(c.host, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// cipherSuites reads OpenSSL's names of single suites. As in OpenSSL, they don't bear on TLS 1.3.
func cipherSuites(names []string) (ids []uint16, err error) {
	openSSL := strings.NewReplacer("TLS_RSA_WITH_", "", "TLS_", "", "WITH_", "", "AES_", "AES", "_CBC", "", "POLY1305_SHA256", "POLY1305", "_", "-")
	known := map[string]uint16{}
	for _, suite := range append(tls.CipherSuites(), tls.InsecureCipherSuites()...) {
		known[openSSL.Replace(suite.Name)] = suite.ID
	}
	for name := range strings.FieldsFuncSeq(strings.Join(names, ":"), func(r rune) bool { return r == ':' }) {
		id, ok := known[name]
		if !ok {
			return nil, fmt.Errorf("goplay doesn't know the cipher %s; name single suites, such as ECDHE-RSA-AES128-GCM-SHA256", name)
		}
		ids = append(ids, id)
	}
	return ids, nil
}
