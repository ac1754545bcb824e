// Package sshconfig works out what OpenSSH's client would do with a command line and its configuration files.
// What it does not understand it reports as unsupported, so that the real client can have the last word.
package sshconfig

import (
	"crypto/sha1"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"goplay/internal/py/pwd"
)

// Config holds the options for one destination, under their lower-case names.
type Config struct {
	// Alias is the host as it was named. HostName is where it is.
	Alias, HostName, User, Port string
	// File is the argument of -F.
	File string
	// Unsupported says why only OpenSSH itself can honour this configuration, or is empty.
	Unsupported string

	options map[string][]string
	account *pwd.User
}

// Reader resolves destinations. It is safe for concurrent use.
type Reader struct {
	// SystemFolder holds ssh_config. Empty means /etc/ssh.
	SystemFolder string
	// Account is the local user. Nil means the current one, whose home is the user database's, as for OpenSSH.
	Account *pwd.User

	files sync.Map // by path
}

// Resolve applies ssh's arguments, of which the destination is one, and then the files.
func (r *Reader) Resolve(args []string) *Config {
	c := &Config{options: map[string][]string{}, account: r.Account}
	if c.account == nil {
		c.account = pwd.Current()
	}
	if c.account == nil {
		c.refuse("the local user is unknown")
		return c
	}
	c.applyArguments(args)
	pass := &walk{reader: r, config: c, host: c.Alias}
	pass.applyFiles()
	if pass.wantsFinal {
		c.options["hostname"] = []string{strings.ReplaceAll(c.hostName(), "%", "%%")}
		(&walk{reader: r, config: c, host: c.hostName(), final: true}).applyFiles()
	}
	c.HostName, c.User, c.Port = c.hostName(), c.user(), c.Text("port", "22")
	if port, err := strconv.ParseUint(c.Port, 10, 16); err != nil || port == 0 {
		c.refuse("the port %q is not a number from 1 to 65535", c.Port)
	}
	c.checkSupport()
	return c
}

func (c *Config) refuse(format string, args ...any) {
	if c.Unsupported == "" {
		c.Unsupported = fmt.Sprintf(format, args...)
	}
}

func (c *Config) hostName() string {
	name := strings.NewReplacer("%h", c.Alias, "%%", "%").Replace(c.Text("hostname", "%h"))
	if strings.Contains(name, ":") { // an IPv6 zone is case-sensitive
		return name
	}
	return strings.ToLower(name)
}

func (c *Config) user() string { return c.Text("user", c.account.Name) }

// set keeps the first value that an option gets, but for the options that add up.
func (c *Config) set(name string, args []string) {
	if newName, renamed := renamedOption(name); renamed {
		name = newName
	}
	switch name {
	case "identityfile", "certificatefile", "sendenv":
		for _, arg := range args {
			if !slices.Contains(c.options[name], arg) {
				c.options[name] = append(c.options[name], arg)
			}
		}
		return
	case "proxyjump", "proxycommand": // whichever comes first shuts out the other
		if c.Has("proxyjump") || c.Has("proxycommand") {
			return
		}
	}
	if len(args) == 0 {
		c.refuse("the option %s has no value", name)
	} else if !c.Has(name) {
		c.options[name] = args
	}
}

// Has reports whether the option was set.
func (c *Config) Has(name string) bool { return len(c.options[name]) > 0 }

// List returns an option's values, or the fallback.
func (c *Config) List(name string, fallback ...string) []string {
	if c.Has(name) {
		return c.options[name]
	}
	return fallback
}

// Text returns an option's first value, or the fallback.
func (c *Config) Text(name, fallback string) string { return c.List(name, fallback)[0] }

// Word returns an option's value in lower case, with true and false spelt yes and no.
func (c *Config) Word(name, fallback string) string {
	switch word := strings.ToLower(c.Text(name, fallback)); word {
	case "true":
		return "yes"
	case "false":
		return "no"
	default:
		return word
	}
}

// Yes reports whether an option is on.
func (c *Config) Yes(name string, fallback bool) bool {
	if !c.Has(name) {
		return fallback
	}
	return c.Word(name, "") != "no"
}

// Number returns a numeric option.
func (c *Config) Number(name string, fallback int) int {
	if n, err := strconv.Atoi(c.Text(name, "")); err == nil {
		return n
	}
	return fallback
}

// Expand replaces tokens such as %h.
func (c *Config) Expand(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	local, _ := os.Hostname() // without a name, its tokens are empty
	short, _, _ := strings.Cut(local, ".")
	return strings.NewReplacer(
		"%%", "%", "%h", c.HostName, "%n", c.Alias, "%p", c.Port, "%r", c.User, "%k", c.Text("hostkeyalias", c.Alias),
		"%d", c.account.Home, "%u", c.account.Name, "%i", strconv.Itoa(c.account.UID), "%l", local, "%L", short,
		"%j", c.Text("proxyjump", ""), "%C", fmt.Sprintf("%x", sha1.Sum([]byte(local+c.HostName+c.Port+c.User))),
	).Replace(text)
}

// Path expands a file's name: its ~, its tokens and its ${VARIABLES}.
func (c *Config) Path(name string) string {
	name = c.Expand(c.expandHome(name))
	if strings.Contains(name, "${") {
		return os.ExpandEnv(name)
	}
	return name
}

func (c *Config) expandHome(name string) string {
	rest, found := strings.CutPrefix(name, "~")
	if !found {
		return name
	}
	owner, rest, _ := strings.Cut(rest, "/")
	account := c.account
	if owner != "" {
		account = pwd.Lookup(owner)
	}
	if account == nil {
		return name
	}
	return account.Home + "/" + rest
}
