package filters

import (
	"crypto"
	_ "crypto/md5" // each of these registers its hashes
	"crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"

	_ "golang.org/x/crypto/blake2b"
	_ "golang.org/x/crypto/blake2s"

	"goplay/internal/base/value"
	"goplay/internal/py/pybase64"
	"goplay/templating/internal/py"
)

// bindBase64 binds the arguments that both directions share.
func bindBase64(c Context, input Value, args Args) (text, encoding string, urlSafe bool, err error) {
	encoding = "utf-8"
	parameters := []any{"encoding?", &encoding}
	if c.Settings().Dialect.URLSafeBase64 {
		parameters = append(parameters, "urlsafe?", &urlSafe)
	}
	text, err = bindAsText(input, args, parameters...)
	return text, encoding, urlSafe, err
}

func base64Encode(c Context, input Value, args Args) (Value, error) {
	text, encoding, urlSafe, err := bindBase64(c, input, args)
	if err != nil {
		return nil, err
	}
	if _, isBytes := input.(value.Bytes); !isBytes {
		text, err = py.Encode(text, encoding, "surrogateescape")
	}
	if urlSafe {
		return base64.URLEncoding.EncodeToString([]byte(text)), err
	}
	return base64.StdEncoding.EncodeToString([]byte(text)), err
}

func base64Decode(c Context, input Value, args Args) (Value, error) {
	text, encoding, urlSafe, err := bindBase64(c, input, args)
	if err != nil {
		return nil, err
	}
	if urlSafe {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	decoded, err := pybase64.Decode(text)
	if err != nil {
		return nil, err
	}
	return py.Decode(string(decoded), encoding, "surrogateescape")
}

var digests = sync.OnceValue(func() map[string]crypto.Hash {
	return map[string]crypto.Hash{
		"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256, "sha384": crypto.SHA384,
		"sha512": crypto.SHA512, "sha512224": crypto.SHA512_224, "sha512256": crypto.SHA512_256,
		"sha3224": crypto.SHA3_224, "sha3256": crypto.SHA3_256, "sha3384": crypto.SHA3_384, "sha3512": crypto.SHA3_512,
		"blake2b": crypto.BLAKE2b_512, "blake2s": crypto.BLAKE2s_256,
	}
})

func digest(_ Context, input Value, args Args) (Value, error) {
	name := "sha1"
	text, err := bindAsText(input, args, "hashtype?", &name)
	if err != nil {
		return nil, err
	}
	return hexDigest(name, text)
}

func digestWith(name string) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		text, err := bindAsText(input, args)
		if err != nil {
			return nil, err
		}
		return hexDigest(name, text)
	}
}

func hexDigest(name, text string) (Value, error) {
	algorithm, known := digests()[strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")]
	if !known {
		return nil, fmt.Errorf("unsupported hash type %s", name)
	}
	hash := algorithm.New()
	hash.Write([]byte(text))
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// toUUID makes a version 5 UUID, by default in Ansible's namespace.
func toUUID(_ Context, input Value, args Args) (Value, error) {
	var given Value = "361E6D51-FAEC-444A-9079-341386DA8E2E"
	text, err := bindAsText(input, args, "namespace?", &given)
	if err != nil {
		return nil, err
	}
	namespace := value.Str(given)
	prefix, err := hex.DecodeString(strings.NewReplacer("urn:", "", "uuid:", "", "{", "", "}", "", "-", "").Replace(namespace))
	if err != nil || len(prefix) != 16 {
		return nil, fmt.Errorf("Invalid value '%s' for 'namespace': badly formed hexadecimal UUID string", namespace)
	}
	id := sha1.Sum(append(prefix, text...))
	id[6], id[8] = id[6]&0x0f|0x50, id[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:16]), nil
}
