package pyhttp

import (
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
)

// TLS says whom to trust and who to be. Certificates and keys are PEM.
type TLS struct {
	Insecure bool
	// Roots are trusted in place of the machine's.
	Roots []byte
	// ServerName is asked for and verified in place of the URL's host.
	ServerName string
	// Certificate is the client's, and may hold its Key too.
	Certificate, Key []byte
	// Ciphers is a cipher list in OpenSSL's notation.
	Ciphers []string
}

// tlsConfig gives the configuration for a server of that name.
type tlsConfig func(serverName string) *tls.Config

func (t TLS) config(m Machine) (tlsConfig, error) {
	suites, err := cipherSuites(t.Ciphers)
	if err != nil {
		return nil, err
	}
	// Go's own verification reads the system's roots once for the life of the process, so a verifier replaces it.
	shared := &tls.Config{InsecureSkipVerify: true, Renegotiation: tls.RenegotiateFreelyAsClient, CipherSuites: suites}
	if t.Certificate != nil {
		pair, err := tls.X509KeyPair(t.Certificate, slices.Concat(t.Key, []byte("\n"), t.Certificate))
		if err != nil {
			return nil, fmt.Errorf("the client certificate: %w", err)
		}
		// Unlike Go, OpenSSL presents it whichever authorities the server names.
		shared.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	trust := verifier{machine: m}
	if t.Roots != nil && !t.Insecure {
		if trust.roots = poolOf(t.Roots); trust.roots == nil {
			return nil, errors.New("[X509: NO_CERTIFICATE_OR_CRL_FOUND] no certificate or crl found")
		}
	}
	return func(serverName string) *tls.Config {
		config := shared.Clone()
		config.ServerName = serverName
		if !t.Insecure {
			config.VerifyConnection = func(state tls.ConnectionState) error { return trust.verify(state.PeerCertificates, serverName) }
		}
		return config
	}, nil
}
