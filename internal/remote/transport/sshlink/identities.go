package sshlink

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/crypto/ssh"

	"goplay/internal/format/input"
	"goplay/internal/remote/transport"
)

// identity is a key or a certificate to offer. Its private half is in the agent or in a file.
type identity struct {
	public ssh.PublicKey // nil for a locked file of the old format
	held   ssh.Signer
	file   *keyFile
	path   string
}

func readPublicKey(path string) ssh.PublicKey {
	content, _ := input.ReadFile(path) // a missing file holds no key
	key, _, _, _, _ := ssh.ParseAuthorizedKey(content)
	return key
}

// readIdentity learns what it can from the file. One that holds a public key only points at a key of the agent's.
func (l *login) readIdentity(path string) *identity {
	id := &identity{path: path}
	content, err := input.ReadFile(path)
	if err != nil {
		if l.route.config.Has("identityfile") {
			l.note(fmt.Sprintf("no such identity: %s: %v", path, errors.Unwrap(err)))
		}
		return id
	}
	if id.public, _, _, _, err = ssh.ParseAuthorizedKey(content); err == nil {
		return id
	}
	if info, err := os.Stat(path); err == nil && isExposed(info) {
		l.note(fmt.Sprintf("WARNING: UNPROTECTED PRIVATE KEY FILE!\nPermissions %04o for '%s' are too open.", info.Mode().Perm(), path))
	} else if file := l.dialer.keyring.parse(content); file.public != nil || file.locked {
		id.file, id.public = file, file.public
	} else {
		l.needsSystem = "the key " + path
	}
	return id
}

func (l *login) fileIdentity(path string, inAgent []ssh.Signer) *identity {
	id := l.readIdentity(path)
	if id.public == nil {
		id.public = readPublicKey(path + ".pub")
	}
	if at := slices.IndexFunc(inAgent, func(s ssh.Signer) bool { return id.public != nil && sameKey(s.PublicKey(), id.public) }); at >= 0 {
		id.held = inAgent[at]
	}
	return id
}

func isExposed(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && info.Mode()&0o077 != 0
}

// identities puts the keys that were named before the agent's others, which OpenSSH would spend MaxAuthTries on.
func (l *login) identities() []*identity {
	config := l.route.config
	var inAgent []ssh.Signer
	if socket := agentSocket(config); socket != "" {
		inAgent = l.dialer.keyring.agentKeys(socket)
	}
	var named, others []*identity
	var certificates []*ssh.Certificate
	addCertificate := func(key ssh.PublicKey) {
		if certificate, ok := key.(*ssh.Certificate); ok {
			certificates = append(certificates, certificate)
		}
	}
	for _, name := range config.List("certificatefile") {
		addCertificate(readPublicKey(config.Path(name)))
	}
	for _, name := range config.List("identityfile", "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk",
		"~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk", "~/.ssh/id_dsa") {
		id := l.fileIdentity(config.Path(name), inAgent)
		if id.held != nil || id.file != nil {
			named = append(named, id)
		} else {
			addCertificate(id.public) // its private key is named by itself
		}
		addCertificate(readPublicKey(id.path + "-cert.pub"))
	}
	for _, signer := range inAgent {
		if !slices.ContainsFunc(named, func(id *identity) bool { return id.held == signer }) {
			others = append(others, &identity{public: signer.PublicKey(), held: signer})
		}
	}
	all := l.certified(certificates, slices.Concat(named, others))
	all = append(all, named...)
	if !config.Yes("identitiesonly", false) {
		all = append(all, others...)
	}
	slices.SortStableFunc(all, func(a, b *identity) int { return l.rank(a) - l.rank(b) })
	return all
}

// rank leaves for last what would trouble the user for a passphrase. Before that come the agent's unnamed keys, but for
// those that another host took.
func (l *login) rank(id *identity) int {
	if id.held == nil && id.file.locked {
		return 2
	}
	if _, accepted := l.dialer.keyring.accepted.Load(string(id.public.Marshal())); id.path == "" && !accepted {
		return 1
	}
	return 0
}

// certified pairs each certificate with its private key.
func (l *login) certified(certificates []*ssh.Certificate, keys []*identity) (found []*identity) {
	for _, certificate := range certificates {
		at := slices.IndexFunc(keys, func(id *identity) bool { return id.public != nil && sameKey(id.public, certificate.Key) })
		if at < 0 {
			l.needsSystem = "a certificate whose key was not found"
			continue
		}
		withCertificate := *keys[at]
		withCertificate.public = certificate
		found = append(found, &withCertificate)
	}
	return found
}

func (l *login) unlock(id *identity) (ssh.Signer, error) {
	if id.held != nil {
		return id.held, nil
	}
	l.conn.stopClock() // another host may be asking for the same passphrase
	defer l.conn.startClock(loginPatience * l.route.timeout())
	file := id.file
	file.mu.Lock()
	defer file.mu.Unlock()
	for tries := 3; file.signer == nil && !file.declined; tries-- {
		passphrase, err := l.passphrase(id.path)
		if errors.Is(err, transport.ErrUnattended) {
			l.failure = err
			return nil, err
		}
		if err == nil && passphrase != "" {
			file.signer, _ = ssh.ParsePrivateKeyWithPassphrase(file.content, []byte(passphrase)) // a wrong one is asked for again
		}
		file.declined = file.signer == nil && (err != nil || passphrase == "" || tries == 1)
	}
	if file.signer == nil {
		l.note(fmt.Sprintf("The key '%s' needs its passphrase: load it into ssh-agent, or run goplay on a terminal.", id.path))
		return nil, errors.New("the key is locked")
	}
	return file.signer, nil
}

// passphrase is the stored password if ansible_sshpass_prompt says so, which is how Ansible's users supply one.
func (l *login) passphrase(path string) (string, error) {
	prompt := fmt.Sprintf("Enter passphrase for key '%s': ", path)
	if r := l.route; r.password != "" && r.passwordPrompt != "" && strings.Contains(prompt, r.passwordPrompt) {
		return r.password, nil
	}
	return l.ask(prompt, false)
}

func (l *login) signerFor(id *identity) ssh.Signer {
	if id.public == nil {
		signer, err := l.unlock(id)
		if err != nil {
			return nil
		}
		id.public = signer.PublicKey()
	}
	allowed := signatureAlgorithms(l.route.config, "pubkeyacceptedalgorithms")
	if !l.route.config.Has("pubkeyacceptedalgorithms") {
		allowed = append(allowed, ssh.KeyAlgoRSA) // only for a host that knows nothing better
	}
	kind := keyType(id.public.Type())
	if strings.HasPrefix(kind, "sk-") && !strings.Contains(kind, "@") {
		kind += "@openssh.com"
	}
	algorithms := slices.DeleteFunc(allowed, func(name string) bool {
		return keyType(name) != kind || strings.HasSuffix(name, certificateSuffix)
	})
	if len(algorithms) == 0 {
		l.needsSystem = "a key of type " + kind
		return nil
	}
	return &lazySigner{l, id, algorithms}
}

// lazySigner unlocks its key only once a host has said that it would take it.
type lazySigner struct {
	login      *login
	identity   *identity
	algorithms []string
}

func (s *lazySigner) PublicKey() ssh.PublicKey { return s.identity.public }
func (s *lazySigner) Algorithms() []string     { return s.algorithms }

func (s *lazySigner) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return s.SignWithAlgorithm(random, data, s.algorithms[0])
}

func (s *lazySigner) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := s.login.unlock(s.identity)
	if err != nil {
		return nil, err
	}
	s.login.dialer.keyring.accepted.Store(string(s.identity.public.Marshal()), true)
	var signature *ssh.Signature
	if choosing, ok := signer.(ssh.AlgorithmSigner); ok {
		signature, err = choosing.SignWithAlgorithm(random, data, algorithm)
	} else {
		signature, err = signer.Sign(random, data)
	}
	// A key of `ssh-add -h` signs only when shown the host's signature of the session, which the library keeps to itself.
	if err != nil && s.identity.held != nil && systemCanServe(s.login.route) {
		s.login.failure = handOver("a key that ssh-agent would not sign with")
	}
	return signature, err
}
