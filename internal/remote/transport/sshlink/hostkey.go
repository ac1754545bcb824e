package sshlink

import (
	"bytes"
	"crypto/rsa"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"goplay/internal/py/shlex"
	"goplay/internal/remote/transport"
)

const verificationFailed = "Host key verification failed."

func refusedKey(explanation string) error {
	return &DialError{Message: "Failed to connect to the host via ssh: " + explanation + verificationFailed, Final: true}
}

// knownAs is the host's name in known_hosts.
func (l *login) knownAs() string {
	config := l.route.config
	if config.Has("hostkeyalias") || config.Port == "22" {
		return l.bareName()
	}
	return "[" + config.HostName + "]:" + config.Port
}

func (l *login) bareName() string {
	return strings.ToLower(l.route.config.Text("hostkeyalias", l.route.config.HostName))
}

func (l *login) hostFiles(option string, defaults ...string) (paths []string) {
	for _, name := range l.route.config.List(option, defaults...) {
		if name != "none" {
			paths = append(paths, l.route.config.Path(name))
		}
	}
	return paths
}

func (l *login) ownHostFiles() []string {
	return l.hostFiles("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
}

func (l *login) lookUp(name string) []hostEntry {
	global := l.hostFiles("globalknownhostsfile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")
	return l.dialer.knownHosts.lookup(append(l.ownHostFiles(), global...), name)
}

// hostKeyAlgorithms puts first the kinds of key that can be checked, or a host with several would seem to have changed.
func (l *login) hostKeyAlgorithms() []string {
	l.known = l.lookUp(l.knownAs())
	algorithms := signatureAlgorithms(l.route.config, "hostkeyalgorithms")
	if text := l.route.config.Text("hostkeyalgorithms", "+"); text[0] != '+' && text[0] != '-' {
		return algorithms
	}
	rank := func(algorithm string) int {
		if slices.ContainsFunc(l.known, func(e hostEntry) bool {
			return e.marker == "" && e.key.Type() == keyType(algorithm) ||
				e.marker == markerAuthority && strings.HasSuffix(algorithm, certificateSuffix)
		}) {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(algorithms, func(a, b string) int { return rank(a) - rank(b) })
	return algorithms
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

func holds(entries []hostEntry, marker string, key ssh.PublicKey) bool {
	return slices.ContainsFunc(entries, func(e hostEntry) bool { return e.marker == marker && sameKey(e.key, key) })
}

func plainKey(key ssh.PublicKey) ssh.PublicKey {
	if certificate, ok := key.(*ssh.Certificate); ok {
		return certificate.Key
	}
	return key
}

func (l *login) checkHostKey(_ string, _ net.Addr, key ssh.PublicKey) error {
	if l.hostVerified {
		return refusedKey("The host's key changed in the middle of the connection.\n")
	}
	if l.failure = l.verify(key); l.failure == nil {
		l.hostVerified = true
		l.conn.startClock(loginPatience * l.route.timeout())
	}
	return l.failure
}

func (l *login) verify(offered ssh.PublicKey) error {
	config, key := l.route.config, plainKey(offered)
	if isWeak(key, config.Number("requiredrsasize", 1024)) {
		return refusedKey("Bad server host key: Invalid key length\n")
	}
	if address := net.ParseIP(config.HostName); config.Yes("nohostauthenticationforlocalhost", false) &&
		(config.HostName == "localhost" || address.IsLoopback()) {
		return nil
	}
	if vouched, err := l.vouchedFor(l.known, offered); vouched || err != nil {
		return err
	}
	if at := slices.IndexFunc(l.known, func(e hostEntry) bool { return e.marker == "" }); at >= 0 {
		return l.keyHasChanged(l.known[at], key)
	}
	if l.knownAs() != l.bareName() { // OpenSSH also trusts what was recorded without the port
		if vouched, err := l.vouchedFor(l.lookUp(l.bareName()), offered); vouched || err != nil {
			return err
		}
	}
	return l.meetNewHost(key)
}

func isWeak(key ssh.PublicKey, leastBits int) bool {
	if holder, ok := key.(ssh.CryptoPublicKey); ok {
		rsaKey, isRSA := holder.CryptoPublicKey().(*rsa.PublicKey)
		return isRSA && rsaKey.N.BitLen() < leastBits
	}
	return false
}

func (l *login) vouchedFor(entries []hostEntry, offered ssh.PublicKey) (bool, error) {
	key := plainKey(offered)
	certificate, certified := offered.(*ssh.Certificate)
	if holds(entries, markerRevoked, key) || certified && holds(entries, markerRevoked, certificate.SignatureKey) {
		return false, refusedKey(fmt.Sprintf("WARNING: REVOKED HOST KEY DETECTED!\nThe host key for %s is marked as revoked.\n", l.knownAs()))
	}
	if certified && certificate.CertType == ssh.HostCert && holds(entries, markerAuthority, certificate.SignatureKey) &&
		slices.Contains(signatureAlgorithms(l.route.config, "casignaturealgorithms"), certificate.Signature.Format) &&
		new(ssh.CertChecker).CheckCert(l.bareName(), certificate) == nil {
		return true, nil
	}
	return holds(entries, "", key), nil
}

func (l *login) strictness() string {
	if word := l.route.config.Word("stricthostkeychecking", "ask"); word != "off" {
		return word
	}
	return "no"
}

// keyHasChanged lets the login go on only with checking off, and then without passwords or agent forwarding.
func (l *login) keyHasChanged(recorded hostEntry, key ssh.PublicKey) error {
	if l.strictness() == "no" {
		l.changedKey = true
		return nil
	}
	return refusedKey(fmt.Sprintf("WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED!\n"+
		"The host %s sent the %s key %s, and %s:%d holds another.\n"+
		"Somebody may be intercepting the connection. If you expected the change, forget the old key with:\n  ssh-keygen -f %s -R %s\n",
		l.knownAs(), key.Type(), ssh.FingerprintSHA256(key), recorded.path, recorded.line,
		shlex.Quote(recorded.path), shlex.Quote(l.knownAs())))
}

func (l *login) meetNewHost(key ssh.PublicKey) error {
	switch l.strictness() {
	case "yes":
		return refusedKey(fmt.Sprintf("No host key is known for %s and you have requested strict checking.\n", l.knownAs()))
	case "ask":
		if l.route.password != "" {
			return ErrPasswordToUnknownHost
		}
		if err := l.confirm(key); err != nil {
			return err
		}
	}
	if files := l.ownHostFiles(); len(files) > 0 && !holds(l.lookUp(l.knownAs()), "", key) {
		if err := l.dialer.knownHosts.add(files[0], l.knownAs(), l.route.config.Yes("hashknownhosts", false), key); err != nil {
			l.dialer.Note(fmt.Sprintf("Failed to add %s to the list of known hosts: %v", l.knownAs(), err))
		}
	}
	return nil
}

func (l *login) confirm(key ssh.PublicKey) error {
	fingerprint := ssh.FingerprintSHA256(key)
	prompt := fmt.Sprintf("The authenticity of host '%s' can't be established.\n%s key fingerprint is %s.\n"+
		"Are you sure you want to continue connecting (yes/no/[fingerprint])? ", l.knownAs(), key.Type(), fingerprint)
	for {
		answer, err := l.ask(prompt, true)
		switch answer = strings.TrimSpace(answer); {
		case errors.Is(err, transport.ErrUnattended):
			return err
		case err != nil || answer == "" || strings.EqualFold(answer, "no"):
			return refusedKey("")
		case answer == fingerprint || strings.EqualFold(answer, "yes"):
			return nil
		}
		prompt = "Please type 'yes', 'no' or the fingerprint: "
	}
}
