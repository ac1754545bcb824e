package packages

import (
	"context"
	"strings"

	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

const armouredKeyMark = "-----BEGIN PGP PUBLIC KEY BLOCK-----"

// publicKey is an OpenPGP key or subkey, in upper-case hexadecimal.
type publicKey struct {
	id, fingerprint string
	subkey, expired bool
}

// inspectKeys lists the keys in armoured or binary material. gpg gets a home of its own, so as to leave none behind.
func inspectKeys(ctx context.Context, h host.Host, material string) ([]publicKey, error) {
	program := "gpg"
	if _, found := h.LookPath("gpg2"); found {
		program = "gpg2"
	}
	home, err := h.Scratch()
	if err != nil {
		return nil, err
	}
	command, err := tool(h, program, "--homedir", home, "--no-tty", "--batch", "--with-colons", "--fixed-list-mode", "--with-fingerprint", "-")
	if err != nil {
		return nil, err
	}
	command.Stdin = strings.NewReader(material)
	output, err := h.Query(ctx, command)
	if err == nil && output.Code != 0 {
		err = module.CommandFailed(command.Argv, output)
	}
	return parseKeyListing(output.Stdout), err
}

// parseKeyListing reads the output of gpg --with-colons.
func parseKeyListing(listing string) (keys []publicKey) {
	for _, line := range lines(listing) {
		switch fields := strings.Split(line, ":"); {
		case len(fields) < 10:
		case (fields[0] == "pub" || fields[0] == "sub") && len(fields[4]) == 16:
			keys = append(keys, publicKey{id: fields[4], subkey: fields[0] == "sub", expired: fields[1] == "e"})
		case fields[0] == "fpr" && len(keys) > 0:
			keys[len(keys)-1].fingerprint = fields[9]
		}
	}
	return keys
}
