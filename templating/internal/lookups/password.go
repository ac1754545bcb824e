package lookups

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"goplay/internal/base/value"
	"goplay/internal/format/input"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyrandom"
	"goplay/templating/internal/passwords"
	"goplay/templating/internal/py"
)

// storedPassword is a password file's one line: the password, and what keeps its hash the same from run to run.
type storedPassword struct{ password, salt, ident string }

func parsePassword(line string) (p storedPassword) {
	p.password = line
	if at := strings.LastIndex(line, " salt="); at >= 0 {
		p.password = line[:at]
		p.salt, p.ident, _ = strings.Cut(line[at+len(" salt="):], " ident=")
	}
	return p
}

func (p storedPassword) line() string {
	switch {
	case p.salt == "":
		return p.password + "\n"
	case p.ident == "":
		return p.password + " salt=" + p.salt + "\n"
	}
	return p.password + " salt=" + p.salt + " ident=" + p.ident + "\n"
}

func password(c Context, term string, options *value.Dict) ([]Value, error) {
	path, inline, _ := strings.Cut(term, " ")
	words, options, err := splitTerm(inline, options, "length", "encrypt", "chars", "ident", "seed")
	if err != nil {
		return nil, fmt.Errorf("Unrecognized parameter(s) given to password lookup: %w", err)
	}
	if words != "" {
		if path += " " + words; !strings.HasPrefix(term, path) {
			return nil, errors.New("Unrecognized value after key=value parameters given to password lookup")
		}
	}
	path = pypath.Join(playbookDir(c), pypath.Expand(pypath.Local, path))
	var p storedPassword
	if path == os.DevNull {
		c.NoteSalt()
		if err = c.Permit("password", false); err == nil {
			p, err = completePassword(nil, options)
		}
	} else if err = c.Permit("password", !isStored(path, options)); err == nil {
		p, err = keepPassword(path, options)
	}
	scheme := options.Text("encrypt")
	if err != nil || scheme == "" {
		return []Value{p.password}, err
	}
	hashed, err := passwords.Hash(scheme, p.password, passwords.Options{Salt: p.salt, Ident: p.ident})
	if errors.Is(err, passwords.ErrOnlyInPasslib) {
		// Ansible's lookup finds the password and the salt that are stored by now.
		if v, found, err := c.CallPython("lookup", "password", []Value{path}, options); found || err != nil {
			return value.Listed(v), err
		}
	}
	return []Value{hashed}, err
}

func readPassword(path string) (*storedPassword, error) {
	content, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return new(parsePassword(strings.TrimRight(string(content), " \t\r\n"))), nil
}

// isStored reports whether the file already holds all that the options need.
func isStored(path string, options *value.Dict) bool {
	existing, err := readPassword(path)
	if err != nil {
		return false
	}
	complete, _ := completePassword(existing, options) // an error leaves it as it is
	return complete == *existing
}

// keepPassword reads the file, or makes it. It locks the folder, so that hosts which ask at once get one password.
func keepPassword(path string, options *value.Dict) (p storedPassword, _ error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return p, err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return p, err
	}
	defer folder.Close()
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX); err != nil {
		return p, fmt.Errorf("cannot lock %s: %w", folder.Name(), err)
	}
	existing, err := readPassword(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return p, err
	}
	if p, err = completePassword(existing, options); err != nil || existing != nil && p == *existing {
		return p, err
	}
	return p, os.WriteFile(path, []byte(p.line()), 0o600)
}

// completePassword generates whatever the options need and existing, which may be nil, lacks.
func completePassword(existing *storedPassword, options *value.Dict) (p storedPassword, err error) {
	if existing != nil {
		p = *existing
	} else if p.password, err = generatePassword(options); err != nil {
		return p, err
	}
	scheme, ident := options.Text("encrypt"), textOption(options, "ident", "")
	if p.ident != "" && ident != "" && ident != p.ident {
		return p, fmt.Errorf(`The ident parameter provided (%s) does not match the stored one (%s).`, ident, p.ident)
	}
	if scheme != "" {
		p.salt = cmp.Or(p.salt, passwords.NewSalt(scheme))
		p.ident = cmp.Or(p.ident, ident, passwords.DefaultIdent(scheme))
	}
	return p, nil
}

func generatePassword(options *value.Dict) (string, error) {
	length, err := intOption(options, "length", 20)
	if err = cmp.Or(err, py.CheckItems(length)); err != nil {
		return "", err
	}
	var seed Value
	if options.Value("seed") != nil {
		seed = textOption(options, "seed", "")
	}
	source, err := pyrandom.New(seed)
	choices := alphabet(options.Value("chars"))
	if err != nil || choices == "" {
		return "", cmp.Or(err, errors.New("the password lookup has no characters to choose from"))
	}
	return source.Text(choices, max(0, length)), nil
}

// alphabet joins sets of characters, each given by its name in Python's string module or else spelt out.
func alphabet(chars Value) string {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	const punctuation, whitespace = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " \t\n\r\v\f"
	named := map[string]string{
		"ascii_letters": lower + upper, "ascii_lowercase": lower, "ascii_uppercase": upper, "digits": digits,
		"hexdigits": digits + "abcdefABCDEF", "octdigits": digits[:8], "punctuation": punctuation, "whitespace": whitespace,
		"printable": digits + lower + upper + punctuation + whitespace,
	}
	sets := value.Strings(chars)
	if text, ok := value.AsString(chars); ok {
		if sets = strings.Split(text, ","); strings.Contains(text, ",,") {
			sets = slices.Insert(sets, 0, ",")
		}
	}
	if !value.Truthy(chars) {
		sets = []string{"ascii_letters", "digits", ".,:-_"}
	}
	for i, set := range sets {
		sets[i] = cmp.Or(named[set], set)
	}
	return strings.NewReplacer(`"`, "", "'", "").Replace(strings.Join(sets, ""))
}
