package sshlink

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net"
	"os"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"goplay/internal/remote/transport/sshconfig"
)

// keyring holds what is costly to get for each host: parsed or unlocked keys, and connections to ssh-agent.
type keyring struct {
	files sync.Map // of *keyFile, by a hash of the content
	// accepted holds the keys that some host has taken, which are offered first to the next.
	accepted sync.Map

	mu     sync.Mutex
	agents map[string]*agentConn
}

type agentConn struct {
	conn   net.Conn
	client agent.ExtendedAgent
}

func (k *keyring) close() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, a := range k.agents {
		a.conn.Close()
	}
}

func agentSocket(config *sshconfig.Config) string {
	switch name := config.Text("identityagent", "SSH_AUTH_SOCK"); name {
	case "none":
		return ""
	case "SSH_AUTH_SOCK":
		return os.Getenv(name)
	default:
		return os.ExpandEnv(config.Path(name))
	}
}

// agentKeys gives none if there is no agent to ask, as for OpenSSH.
func (k *keyring) agentKeys(socket string) []ssh.Signer {
	k.mu.Lock()
	defer k.mu.Unlock()
	if a := k.agents[socket]; a != nil {
		if signers, err := a.client.Signers(); err == nil {
			return signers
		}
		a.conn.Close()
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil
	}
	if k.agents == nil {
		k.agents = map[string]*agentConn{}
	}
	k.agents[socket] = &agentConn{conn, agent.NewClient(conn)}
	signers, _ := k.agents[socket].client.Signers()
	return signers
}

// hasRestrictedKeys reports whether the agent holds keys of `ssh-add -h`. It can only enforce their limits on a forwarded
// connection if it is told where that comes from, as OpenSSH tells it. It has them if it hides some from an unknown host.
func hasRestrictedKeys(socket string) bool {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return false
	}
	defer conn.Close()
	client := agent.NewClient(conn)
	all, _ := client.List() // an agent that fails has no keys
	if len(all) == 0 || bindToUnknownHost(client) != nil {
		return false
	}
	shown, _ := client.List()
	return len(shown) < len(all)
}

// bindToUnknownHost fails with an agent that knows nothing of such limits.
func bindToUnknownHost(client agent.ExtendedAgent) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	host, err := ssh.NewSignerFromKey(private)
	if err != nil {
		return err
	}
	session := []byte(rand.Text())
	signature, err := host.Sign(rand.Reader, session)
	if err != nil {
		return err
	}
	_, err = client.Extension("session-bind@openssh.com", ssh.Marshal(struct {
		HostKey, Session, Signature []byte
		Forwarding                  bool
	}{host.PublicKey().Marshal(), session, ssh.Marshal(signature), true}))
	return err
}

// keyFile is a private key, which may be locked or of a kind that only OpenSSH reads.
type keyFile struct {
	content []byte
	mu      sync.Mutex
	signer  ssh.Signer
	public  ssh.PublicKey
	locked  bool
	// declined says that the user would not unlock it, and is not to be asked for each host.
	declined bool
}

func (k *keyring) parse(content []byte) *keyFile {
	hash := sha256.Sum256(content)
	if file, ok := k.files.Load(hash); ok {
		return file.(*keyFile)
	}
	file := &keyFile{content: content}
	signer, err := ssh.ParsePrivateKey(content)
	if missing, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		file.locked, file.public = true, missing.PublicKey
	} else if err == nil {
		file.signer, file.public = signer, signer.PublicKey()
	}
	stored, _ := k.files.LoadOrStore(hash, file)
	return stored.(*keyFile)
}
