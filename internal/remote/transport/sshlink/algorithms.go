package sshlink

import (
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"goplay/internal/remote/transport/sshconfig"
)

// choose applies an option such as Ciphers, with its +, - or ^, to the defaults. Weak algorithms must be asked for.
// The result is never nil, which the library would take for its own defaults.
func choose(config *sshconfig.Config, option string, defaults, weak []string) []string {
	text := config.Text(option, "+")
	patterns := strings.Split(strings.TrimLeft(text, "+-^"), ",")
	named := []string{}
	for _, pattern := range patterns {
		for _, name := range slices.Concat(defaults, weak) {
			if sshconfig.MatchList(name, []string{pattern}) && !slices.Contains(named, name) {
				named = append(named, name)
			}
		}
	}
	without := func(all, unwanted []string) []string {
		return slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(unwanted, name) })
	}
	switch text[0] {
	case '+':
		return slices.Concat(defaults, without(named, defaults))
	case '-':
		return without(defaults, named)
	case '^':
		return slices.Concat(named, without(defaults, named))
	}
	return named
}

// transportAlgorithms prefers AES-GCM and X25519 (with ML-KEM where the host has it), which cost both ends the least.
func transportAlgorithms(config *sshconfig.Config) ssh.Config {
	sound, weak := ssh.SupportedAlgorithms(), ssh.InsecureAlgorithms()
	return ssh.Config{
		Ciphers:      choose(config, "ciphers", sound.Ciphers, weak.Ciphers),
		MACs:         choose(config, "macs", sound.MACs, weak.MACs),
		KeyExchanges: choose(config, "kexalgorithms", sound.KeyExchanges, append(weak.KeyExchanges, "curve25519-sha256@libssh.org")),
	}
}

// signatureAlgorithms is in OpenSSH's order, so that both record the same key of a new host.
func signatureAlgorithms(config *sshconfig.Config, option string) []string {
	return choose(config, option, []string{
		ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01,
		ssh.CertAlgoSKED25519v01, ssh.CertAlgoSKECDSA256v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoSKED25519, ssh.KeyAlgoSKECDSA256, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}, []string{ssh.CertAlgoRSAv01, ssh.KeyAlgoRSA})
}

const certificateSuffix = "-cert-v01@openssh.com"

// keyType gives the type of plain key that signs with an algorithm.
func keyType(algorithm string) string {
	if algorithm = strings.TrimSuffix(algorithm, certificateSuffix); strings.HasPrefix(algorithm, "rsa-sha2-") {
		return ssh.KeyAlgoRSA
	}
	return algorithm
}
