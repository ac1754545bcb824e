package pyhttp

import (
	"io"
	"strings"

	"goplay/internal/py/pypath"
)

type netrcEntry struct{ login, password string }

// netrcEntryFor finds a host in $NETRC or ~/.netrc. As in Python, a file that has a fault fails every request.
func netrcEntryFor(m Machine, hostname string) (netrcEntry, error) {
	path, isNamed := lookupEnv(m, "NETRC")
	if !isNamed {
		path = pypath.ExpandUser(m, "~/.netrc")
	}
	file, err := m.OpenFile(path)
	if err != nil {
		return netrcEntry{}, nil //nolint:nilerr // most people have none
	}
	defer file.Close()
	content, _ := io.ReadAll(file)
	entries, err := parseNetrc(path, string(content))
	if err != nil {
		return netrcEntry{}, err
	}
	if !isNamed {
		if err := checkPrivate(file, entries); err != nil {
			return netrcEntry{}, err
		}
	}
	for _, name := range []string{hostname, "default"} {
		if entry := entries[name]; entry != nil {
			return *entry, nil
		}
	}
	return netrcEntry{}, nil
}

func checkPrivate(file *File, entries map[string]*netrcEntry) error {
	for _, entry := range entries {
		switch {
		case entry.password == "" || entry.login == "anonymous":
		case file.Foreign:
			return errorf(Other, "~/.netrc file owner does not match current user")
		case file.Perm&0o077 != 0:
			return errorf(Other, "~/.netrc access too permissive: access permissions must restrict access to only the owner")
		}
	}
	return nil
}

// parseNetrc never quotes a word in an error, since a stray one is often the second half of a password.
func parseNetrc(path, text string) (map[string]*netrcEntry, error) {
	entries := map[string]*netrcEntry{}
	var entry *netrcEntry
	words := netrcScanner{rest: text}
	for {
		keyword := words.next()
		switch {
		case keyword == "":
			return entries, nil
		case keyword[0] == '#':
			words.skipPast("\n")
		case keyword == "macdef":
			entry = nil
			words.skipPast("\n\n")
		case keyword == "machine":
			entry = &netrcEntry{}
			entries[words.next()] = entry
		case keyword == "default":
			entry = &netrcEntry{}
			entries[keyword] = entry
		case entry != nil && (keyword == "login" || keyword == "user"):
			entry.login = words.next()
		case entry != nil && keyword == "password":
			entry.password = words.next()
		case entry != nil && keyword == "account":
			words.next()
		default:
			line := 1 + strings.Count(strings.TrimSuffix(text, words.rest), "\n")
			return nil, errorf(Other, "bad token (%s, line %d)", path, line)
		}
	}
}

type netrcScanner struct{ rest string }

// next gives a word, or "" at the end. A word may be in double quotes, and a backslash protects the next character.
func (s *netrcScanner) next() string {
	const spaces = " \t\r\n"
	text, quoted := strings.CutPrefix(strings.TrimLeft(s.rest, spaces), `"`)
	var word []byte
	for text != "" {
		if quoted && text[0] == '"' {
			text = text[1:]
			break
		} else if !quoted && strings.Contains(spaces, text[:1]) {
			break
		}
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
		}
		word = append(word, text[0])
		text = text[1:]
	}
	s.rest = text
	return string(word)
}

func (s *netrcScanner) skipPast(end string) { _, s.rest, _ = strings.Cut(s.rest, end) }
