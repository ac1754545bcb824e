package filters

import (
	"cmp"
	"errors"
	"fmt"

	"goplay/internal/base/value"
	"goplay/internal/format/vault"
	"goplay/templating/internal/passwords"
	"goplay/templating/internal/py"
)

func passwordHash(c Context, input Value, args Args) (Value, error) {
	scheme := "sha512"
	var salt, ident, rounds Value
	var options passwords.Options
	password, err := bindText(input, args,
		"hashtype?", &scheme, "salt?", &salt, "salt_size?", &options.SaltSize, "rounds?", &rounds, "ident?", &ident)
	if err != nil {
		return nil, err
	}
	if value.Truthy(salt) {
		options.Salt = value.Str(salt)
	} else {
		c.NoteSalt()
	}
	if value.Truthy(ident) {
		options.Ident = value.Str(ident)
	}
	if value.Truthy(rounds) {
		var err error
		if options.Rounds, err = wholeNumber(rounds); err != nil {
			return nil, err
		}
	}
	fullNames := map[string]string{"md5": "md5_crypt", "blowfish": "bcrypt", "sha256": "sha256_crypt", "sha512": "sha512_crypt"}
	hashed, err := passwords.Hash(cmp.Or(fullNames[scheme], scheme), password, options)
	if errors.Is(err, passwords.ErrOnlyInPasslib) {
		positional := append([]Value{password}, args.Positional...)
		if v, found, err := c.CallPython("filter", "password_hash", positional, args.KeywordDict()); found || err != nil {
			return v, err
		}
	}
	return hashed, err
}

const filterVaultID = "filter_default"

func encrypt(c Context, input Value, args Args) (Value, error) {
	secret, wrap := vault.Secret{ID: filterVaultID}, false
	var salt Value
	text, ok := value.AsString(input)
	if err := args.Bind("secret", &secret.Password, "salt?", &salt, "vault_id?", &secret.ID, "wrap_object?", &wrap, "vaultid?", &secret.ID); err != nil {
		return nil, err
	} else if !ok {
		return nil, py.TypeErrorf("Can only vault strings, instead we got: %s", pyType(input))
	}
	if salt == nil {
		salt = ""
		c.NoteSalt()
	}
	envelope, err := vault.Encrypt([]byte(text), secret, value.Str(salt))
	if err != nil {
		return nil, fmt.Errorf("Unable to encrypt: %w", err)
	} else if wrap {
		return value.KnownSecret(string(envelope), text), nil
	}
	return string(envelope), nil
}

func unvault(_ Context, input Value, args Args) (Value, error) {
	secret := vault.Secret{ID: filterVaultID}
	if vaulted := value.SecretOf(input); vaulted != nil {
		input = vaulted.Envelope
	}
	envelope, err := bindText(input, args, "secret", &secret.Password, "vault_id?", &secret.ID, "vaultid?", &secret.ID)
	if err != nil || !vault.IsEncrypted([]byte(envelope)) {
		return envelope, err
	}
	text, err := (&vault.Keyring{Secrets: []vault.Secret{secret}}).Decrypt(envelope)
	if err != nil {
		return nil, fmt.Errorf("Unable to decrypt: %w", err)
	}
	return text, nil
}

// passingSecrets is for a filter that in Python returns the very str that it got, if there is nothing to change.
// A secret that is a str then stays a secret.
func passingSecrets(run filter) filter {
	return func(c Context, input Value, args Args) (Value, error) {
		v, err := run(c, input, args)
		if value.SecretOf(input) != nil && value.IsStr(input) && value.Equal(v, input) {
			return input, err
		}
		return v, err
	}
}

// wholeNumber reads an argument that may be text, as a variable with a template in it is up to 2.18.
func wholeNumber(v Value) (int, error) {
	converted, err := py.ToInt(v)
	n, fits := converted.(int)
	if err == nil && !fits {
		err = py.ValueErrorf("%s is too large", value.Str(v))
	}
	return n, err
}
