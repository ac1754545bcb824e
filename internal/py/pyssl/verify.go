package pyssl

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"net/netip"
	"path"
	"slices"
	"strings"
)

// verifier judges a server's certificate as OpenSSL does.
type verifier struct {
	machine Machine
	// roots is nil for the machine's own.
	roots                        *x509.CertPool
	anyName, addressInCommonName bool
}

func (v verifier) verify(chain []*x509.Certificate, name string) error {
	if err := v.verifyChain(chain); err != nil {
		return &certificateError{explainChain(err, chain)}
	}
	if v.anyName {
		return nil
	}
	if _, err := netip.ParseAddr(name); err == nil {
		isCommonName := v.addressInCommonName && len(chain[0].IPAddresses) == 0 && chain[0].Subject.CommonName == name
		if !isCommonName && chain[0].VerifyHostname(name) != nil {
			return &certificateError{"IP address mismatch, certificate is not valid for '" + name + "'."}
		}
		return nil
	}
	patterns := chain[0].DNSNames
	if len(patterns) == 0 {
		patterns = []string{chain[0].Subject.CommonName} // which Go ignores, and private authorities rely on
	}
	if !slices.ContainsFunc(patterns, func(pattern string) bool { return matchesName(pattern, name) }) {
		return &certificateError{"Hostname mismatch, certificate is not valid for '" + name + "'."}
	}
	return nil
}

func (v verifier) verifyChain(chain []*x509.Certificate) error {
	options := x509.VerifyOptions{Roots: v.roots, Intermediates: x509.NewCertPool()}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	if v.roots != nil {
		_, err := chain[0].Verify(options)
		return err
	}
	options.Roots = x509.NewCertPool()
	tryWith := func(files []string) error {
		for _, file := range files {
			content, _ := v.machine.ReadFile(file) // each system has only some of them
			options.Roots.AppendCertsFromPEM(content)
		}
		_, err := chain[0].Verify(options)
		return err
	}
	// The bundle nearly always has the root, which spares reading the folders.
	if tryWith(v.bundles()) == nil {
		return nil
	}
	return tryWith(v.looseRoots())
}

func (v verifier) bundles() []string {
	if file := v.machine.Getenv("SSL_CERT_FILE"); file != "" {
		return []string{file}
	}
	return []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}
}

// looseRoots lists the hash links in OpenSSL's folder, and the certificates in those that Ansible adds.
func (v verifier) looseRoots() []string {
	linked := strings.Split(cmp.Or(v.machine.Getenv("SSL_CERT_DIR"), "/etc/ssl/certs"), ":")
	added := []string{"/etc/pki/ca-trust/extracted/pem", "/etc/pki/tls/certs", "/usr/share/ca-certificates/cacert.org", "/etc/ansible"}
	return append(v.filesIn(linked, "????????.[0-9]"), v.filesIn(added, "*.pem", "*.crt", "*.cer")...)
}

func (v verifier) filesIn(folders []string, patterns ...string) (files []string) {
	for _, folder := range folders {
		names, _ := v.machine.ReadDir(folder) // each system has only some of them
		for _, name := range names {
			for _, pattern := range patterns {
				if matches, _ := path.Match(pattern, name); matches {
					files = append(files, path.Join(folder, name))
				}
			}
		}
	}
	return files
}

// poolOf gives nil if the text holds no certificate.
func poolOf(pem []byte) *x509.CertPool {
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil
	}
	return pool
}

// matchesName lets a * stand for the whole first label, under a domain of two labels or more.
func matchesName(pattern, name string) bool {
	if domain, isWildcard := strings.CutPrefix(pattern, "*."); isWildcard {
		label, rest, _ := strings.Cut(name, ".")
		return label != "" && strings.Contains(domain, ".") && strings.EqualFold(rest, domain)
	}
	return strings.EqualFold(pattern, strings.TrimSuffix(name, "."))
}

type certificateError struct{ reason string }

func (e *certificateError) Error() string {
	return "[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: " + e.reason
}

func explainChain(err error, chain []*x509.Certificate) string {
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "certificate has expired"
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); !ok {
		return err.Error()
	}
	last := chain[len(chain)-1]
	switch {
	case !bytes.Equal(last.RawIssuer, last.RawSubject):
		return "unable to get local issuer certificate"
	case len(chain) > 1:
		return "self-signed certificate in certificate chain"
	}
	return "self-signed certificate"
}
