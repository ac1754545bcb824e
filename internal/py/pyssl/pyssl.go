// Package pyssl sets up a TLS client as Python's ssl and OpenSSL do. CA roots are read afresh for each connection.
package pyssl

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
)

// Machine is where the system's CA roots are.
type Machine interface {
	Getenv(name string) string
	ReadFile(path string) ([]byte, error)
	ReadDir(path string) ([]string, error)
}

// Settings say whom to trust and who to be. Certificates and keys are PEM.
type Settings struct {
	Insecure bool
	// AnyName accepts a trusted certificate whichever server it was made for.
	AnyName bool
	// AddressInCommonName lets a certificate that lists no address name one there, as libpq does.
	AddressInCommonName bool
	// Roots are trusted in place of the machine's.
	Roots []byte
	// ServerName is asked for and verified in place of the URL's host.
	ServerName string
	// Certificate is the client's, and may hold its Key too.
	Certificate, Key []byte
	// Ciphers is a cipher list in OpenSSL's notation.
	Ciphers []string
}

// Config gives the configuration for a server of that name.
type Config func(serverName string) *tls.Config

// Load reads the certificates and the cipher list.
func (s Settings) Load(m Machine) (Config, error) {
	suites, err := cipherSuites(s.Ciphers)
	if err != nil {
		return nil, err
	}
	// Go's own verification reads the system's roots once for the life of the process, so a verifier replaces it.
	shared := &tls.Config{InsecureSkipVerify: true, Renegotiation: tls.RenegotiateFreelyAsClient, CipherSuites: suites}
	if s.Certificate != nil {
		pair, err := tls.X509KeyPair(s.Certificate, slices.Concat(s.Key, []byte("\n"), s.Certificate))
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		// Unlike Go, OpenSSL presents it whichever authorities the server names.
		shared.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	trust := verifier{machine: m, anyName: s.AnyName, addressInCommonName: s.AddressInCommonName}
	if s.Roots != nil && !s.Insecure {
		if trust.roots = poolOf(s.Roots); trust.roots == nil {
			return nil, errors.New("[X509: NO_CERTIFICATE_OR_CRL_FOUND] no certificate or crl found")
		}
	}
	return func(serverName string) *tls.Config {
		config := shared.Clone()
		config.ServerName = serverName
		if !s.Insecure {
			config.VerifyConnection = func(state tls.ConnectionState) error { return trust.verify(state.PeerCertificates, serverName) }
		}
		return config
	}, nil
}
