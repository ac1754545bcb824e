// Package saved is the file that `goplay plan --out` writes and `goplay apply` reads.
//
// It holds fingerprints rather than content. apply makes the plan again, and goes on only if that has the same ones.
package saved

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Version is that of the format. Every later goplay must read the files of this one, and digest a Basis as it does.
const Version = 1

const (
	format = "goplay plan"
	// maxSize is far above the file of a thousand hosts with a thousand changes each.
	maxSize = 1 << 30
)

// File is a saved plan.
type File struct {
	// Folder and Home are the working folder and the home folder that it was made with.
	Folder string `json:"folder"`
	Home   string `json:"home"`
	// Release is the release of Ansible that goplay behaved as.
	Release   string              `json:"release"`
	Playbooks []string            `json:"playbooks"`
	Flags     map[string][]string `json:"flags"`
	// Variables names those of -e, Passwords the kinds of password that were given, and Withheld the other flags that
	// may hold a secret. apply needs them again.
	Variables []string `json:"variables"`
	Passwords []string `json:"passwords"`
	Withheld  []string `json:"withheld"`
	// Key is nil if nothing behind the fingerprints is secret.
	Key          *Key          `json:"key"`
	Fingerprints []Fingerprint `json:"fingerprints"`
}

// envelope lets a damaged file be told from one that no longer fits.
type envelope struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	SHA256  string          `json:"sha256"`
	Plan    json.RawMessage `json:"plan"`
}

func checksum(body []byte) (string, error) {
	var compact bytes.Buffer
	err := json.Compact(&compact, body)
	return fmt.Sprintf("%x", sha256.Sum256(compact.Bytes())), err
}

// Encode returns the file's content.
func (f *File) Encode() ([]byte, error) {
	body, err := json.Marshal(f)
	if err != nil {
		return nil, err
	}
	sum, err := checksum(body)
	if err != nil {
		return nil, err
	}
	content, err := json.MarshalIndent(envelope{Format: format, Version: Version, SHA256: sum, Plan: body}, "", " ")
	return append(content, '\n'), err
}

// Decode reads a file's content. Its errors go on from the file's name, as in "x.plan is damaged".
func Decode(content io.Reader) (*File, error) {
	var outer envelope
	text := transform.NewReader(io.LimitReader(content, maxSize), unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(text).Decode(&outer); err != nil {
		return nil, fmt.Errorf("is damaged, or is no saved plan: %w", err)
	}
	if outer.Format != format || outer.Version < 1 {
		return nil, errors.New("is no saved plan; `goplay plan --out FILE` writes one")
	}
	if outer.Version > Version {
		return nil, fmt.Errorf("was saved by a newer goplay, in version %d of the format; this one reads up to version %d", outer.Version, Version)
	}
	if sum, err := checksum(outer.Plan); err != nil || sum != outer.SHA256 {
		return nil, errors.New("is damaged: its checksum doesn't match")
	}
	f := &File{}
	if err := json.Unmarshal(outer.Plan, f); err != nil {
		return nil, fmt.Errorf("is damaged: %w", err)
	}
	if len(f.Playbooks) == 0 {
		return nil, errors.New("is damaged: it names no playbook")
	}
	return f, nil
}
