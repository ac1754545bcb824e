package saved

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Key says what the fingerprints are keyed with, so that the file alone lets nothing behind them be guessed. That is
// a vault password if there is one, and otherwise the random number that a machine's kernel draws when it boots.
type Key struct {
	// From is fromVault or fromBoot. With the latter, Host names the machine, or is "" for the controller.
	From string `json:"from"`
	Host string `json:"host,omitempty"`
	Salt string `json:"salt"`
	// Check tells the right key from a wrong one.
	Check string `json:"check"`
}

const (
	fromVault = "vault password"
	fromBoot  = "boot id"
	// iterations makes guessing a vault password from this file far slower than from a vault.
	iterations = 200_000
)

var errNoKey = errors.New("this plan rests on secrets or on variables of -e, and there is nothing to key their fingerprints with: " +
	"give plan and apply a --vault-password-file, with any password")

// digester makes fingerprints, plain ones if it is empty.
type digester []byte

func (d digester) digest(text string) string {
	if len(d) == 0 {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
	}
	mac := hmac.New(sha256.New, d)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

func (k *Key) derive(material string) (digester, error) {
	return pbkdf2.Key(sha256.New, material, []byte(k.Salt), iterations, sha256.Size)
}

// newKey prefers a host to the controller, which in a later job may be another machine.
func newKey(basis *Basis) (*Key, digester, error) {
	key := &Key{From: fromBoot, Salt: rand.Text()}
	var material string
	if len(basis.Passwords) > 0 {
		key.From, material = fromVault, basis.Passwords[0]
	} else if len(basis.BootIDs) > 0 {
		key.Host = slices.Max(slices.Collect(maps.Keys(basis.BootIDs)))
		material = basis.BootIDs[key.Host]
	}
	if material == "" {
		return nil, nil, errNoKey
	}
	d, err := key.derive(material)
	key.Check = d.digest(key.Salt)
	return key, d, err
}

// open gives the digester, or else the reason why the fingerprints can't be compared.
func (k *Key) open(basis *Basis) (d digester, reason string) {
	if k == nil {
		return nil, ""
	}
	materials := basis.Passwords
	if k.From == fromBoot {
		materials = []string{basis.BootIDs[k.Host]}
	}
	for _, material := range materials {
		if d, err := k.derive(material); err == nil && d.digest(k.Salt) == k.Check {
			return d, ""
		}
	}
	const advice = ", so the plan's secrets and variables can't be compared. A plan that is made with a vault password doesn't depend on that."
	switch {
	case k.From == fromVault:
		return nil, "the vault password is not the one that the plan was made with"
	case k.Host == "":
		return nil, "this is another controller, or it has restarted" + advice
	}
	return nil, "the host " + k.Host + " has restarted, is another machine or is no longer among the hosts" + advice
}
