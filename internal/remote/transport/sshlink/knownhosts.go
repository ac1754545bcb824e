package sshlink

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"goplay/internal/format/input"
	"goplay/internal/remote/transport/sshconfig"
)

const (
	markerAuthority = "@cert-authority"
	markerRevoked   = "@revoked"
)

// knownHosts reads and extends known_hosts files. Unlike the library's reader, and like OpenSSH, it passes over a line
// that it does not understand, and it decodes only the keys of the host in question.
type knownHosts struct {
	mu    sync.Mutex
	files map[string]*hostsFile
}

type hostsFile struct {
	modified time.Time
	size     int64
	entries  []hostEntry
}

type hostEntry struct {
	path       string
	line       int
	marker     string
	patterns   []string
	salt, hash []byte // of a hashed name
	encodedKey string
	// key is set in the entries that lookup returns.
	key ssh.PublicKey
}

func parseHostEntry(text string) (entry hostEntry, ok bool) {
	fields := strings.Fields(text)
	if len(fields) > 0 && strings.HasPrefix(fields[0], "@") {
		entry.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || strings.HasPrefix(fields[0], "#") {
		return entry, false
	}
	entry.encodedKey = fields[1] + " " + fields[2]
	if hashed, isHashed := strings.CutPrefix(fields[0], "|1|"); isHashed {
		salt, hash, _ := strings.Cut(hashed, "|")
		entry.salt, _ = base64.StdEncoding.DecodeString(salt) // a damaged one matches nothing
		entry.hash, _ = base64.StdEncoding.DecodeString(hash)
	} else {
		entry.patterns = strings.Split(strings.ToLower(fields[0]), ",")
	}
	return entry, true
}

func (e *hostEntry) matches(name string) bool {
	if e.patterns != nil {
		return sshconfig.MatchList(name, e.patterns)
	}
	mac := hmac.New(sha1.New, e.salt)
	mac.Write([]byte(name))
	return hmac.Equal(mac.Sum(nil), e.hash)
}

// entries reads a file again only if it has changed, as a play may record the keys that the next one needs.
func (k *knownHosts) entries(path string) []hostEntry {
	k.mu.Lock()
	defer k.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	if file := k.files[path]; file != nil && file.modified.Equal(info.ModTime()) && file.size == info.Size() {
		return file.entries
	}
	content, _ := input.ReadFile(path) // an unreadable file vouches for nobody
	file := &hostsFile{modified: info.ModTime(), size: info.Size()}
	for i, text := range strings.Split(string(content), "\n") {
		if entry, ok := parseHostEntry(text); ok {
			entry.path, entry.line = path, i+1
			file.entries = append(file.entries, entry)
		}
	}
	if k.files == nil {
		k.files = map[string]*hostsFile{}
	}
	k.files[path] = file
	return file.entries
}

func (k *knownHosts) lookup(paths []string, name string) (found []hostEntry) {
	for _, path := range paths {
		for _, entry := range k.entries(path) {
			if !entry.matches(name) {
				continue
			}
			var err error
			if entry.key, _, _, _, err = ssh.ParseAuthorizedKey([]byte(entry.encodedKey)); err == nil {
				found = append(found, entry)
			}
		}
	}
	return found
}

func (k *knownHosts) add(path, name string, hashed bool, key ssh.PublicKey) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if filepath.Base(filepath.Dir(path)) == ".ssh" {
		_ = os.Mkdir(filepath.Dir(path), 0o700) // it usually exists, and opening the file tells if it doesn't
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	if hashed {
		name = knownhosts.HashHostname(name)
	}
	line, last := name+" "+string(ssh.MarshalAuthorizedKey(key)), []byte{'\n'}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		_, _ = file.ReadAt(last, info.Size()-1) // on failure it stays a newline
	}
	if last[0] != '\n' {
		line = "\n" + line
	}
	_, err = file.WriteString(line)
	return err
}
