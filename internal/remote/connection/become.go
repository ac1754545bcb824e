package connection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
	"goplay/internal/py/shlex"
)

const (
	methodSudo = "sudo"
	methodSu   = "su"
	methodDoas = "doas"
)

// become says how to run as another user. The zero value does not.
type become struct {
	method, user, password string
	// executable and flags are shell text, as people rely on `become_exe: sudo su -`.
	executable, flags string
	// prompts are further words for "password", one a line.
	prompts string
}

func resolveBecome(keywords Keywords, loginUser string, o *options, s *settings.Settings) become {
	wanted := s.Become
	if keywords.Become != nil {
		wanted = *keywords.Become
	}
	if !o.flag(wanted, "ansible_become") {
		return become{}
	}
	written := cmp.Or(o.text(keywords.BecomeMethod, "ansible_become_method"), s.BecomeMethod)
	method := shortName(written, "community.general.")
	if method != methodSudo && method != methodSu && method != methodDoas {
		o.fail(fmt.Errorf("Invalid become method specified, could not find matching plugin: '%s'. goplay has sudo, su and doas.", written))
		return become{}
	}
	// Each option is taken from the method's own variable, the general one, the keyword, and the settings, in that order.
	option := func(name, keyword string, general ...string) string {
		if text := o.text(keyword, append([]string{"ansible_" + method + "_" + name}, general...)...); text != "" {
			return text
		}
		return methodSetting(s, method, name)
	}
	b := become{
		method:     method,
		user:       cmp.Or(option("user", keywords.BecomeUser, "ansible_become_user"), s.BecomeUser, "root"),
		password:   option("pass", s.BecomePassword, "ansible_become_pass", "ansible_become_password"),
		executable: cmp.Or(option("exe", keywords.BecomeExe, "ansible_become_exe"), s.BecomeExe, method),
		flags:      cmp.Or(option("flags", keywords.BecomeFlags, "ansible_become_flags"), s.BecomeFlags),
	}
	if method != methodSudo {
		_, prompts := o.value("ansible_" + method + "_prompt_l10n")
		b.prompts = strings.ToLower(strings.Join(value.Strings(prompts), "\n"))
	}
	if strings.HasPrefix(b.user, "-") {
		o.fail(fmt.Errorf("%s would take the become_user %q for an option", method, b.user))
	}
	// A second line would be read by the command, and not as a password.
	b.password, _, _ = strings.Cut(b.password, "\n")
	if b.user == loginUser && !s.BecomeAllowSameUser {
		return become{}
	}
	return b
}

// methodSetting reads a setting of one method's own, such as ANSIBLE_SUDO_FLAGS.
func methodSetting(s *settings.Settings, method, name string) string {
	key := name
	switch name {
	case "exe":
		key = "executable"
	case "pass":
		key = "password"
	}
	text, found := s.Option("ANSIBLE_"+strings.ToUpper(method+"_"+name), method+"_become_plugin", key)
	if !found && name == "pass" {
		text, _ = s.Option("ANSIBLE_BECOME_PASS", "", "")
	}
	return text
}

func (b *become) active() bool { return b.method != "" }

// borrowed says that the account is an ordinary one, which a later task may want to change or remove.
func (b *become) borrowed() bool { return b.active() && b.user != "root" }

// promptsOnTerminal is true where it is known beforehand that a pipe won't do.
func (b *become) promptsOnTerminal() bool { return b.method == methodDoas && b.password != "" }

func sudoPrompt(token string) string { return "[sudo via goplay, key=" + token + "] password:" }

// wrap gives the line that runs command as the other user.
func (b *become) wrap(command, token string) string {
	user := shlex.Quote(b.user)
	switch b.method {
	case methodSudo:
		flags := cmp.Or(b.flags, "-H -S -n")
		if b.password != "" {
			flags = allowingPrompt(flags) + " -p " + shlex.Quote(sudoPrompt(token))
		}
		return b.executable + " " + flags + " -u " + user + " " + command
	case methodSu:
		return b.executable + " " + b.flags + " " + user + " -c " + shlex.Quote(command)
	case methodDoas:
		if b.password == "" {
			return b.executable + " " + b.flags + " -n -u " + user + " " + command
		}
		return b.executable + " " + b.flags + " -u " + user + " " + command
	}
	return command
}

// allowingPrompt takes sudo's -n out of its flags.
func allowingPrompt(flags string) string {
	words := strings.Fields(flags)
	for i, word := range words {
		if len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], "ABbEHiKkNnPSs") == "" {
			words[i] = strings.ReplaceAll(word, "n", "")
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "-" || word == "--non-interactive" }), " ")
}

// leavesInputAlone reports whether what is written to the command is sure not to be taken for a password.
func (b *become) leavesInputAlone() bool {
	return !b.active() || b.method == methodSudo && b.executable == methodSudo && b.password == "" &&
		(b.flags == "" || slices.Contains(strings.Fields(b.flags), "-n"))
}

// isPrompt looks at a line that has not ended, as a prompt doesn't.
func (b *become) isPrompt(line, token string) bool {
	if b.method == methodSudo && b.password != "" {
		return strings.HasSuffix(line, sudoPrompt(token))
	}
	line = strings.ToLower(strings.TrimSpace(line))
	if !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "：") {
		return false
	}
	const usual = "password\npasswort\npassord\nmot de passe\ncontraseña\ncontrasenya\nsenha\nparola\nwachtwoord\nlösenord\n" +
		"adgangskode\nsalasana\nhasło\nheslo\njelszó\nlozinka\nпароль\nпарола\nκωδικός\nסיסמה\nパスワード\n암호\n密码\n密碼\n口令"
	return slices.ContainsFunc(strings.Split(cmp.Or(b.prompts, usual), "\n"), func(word string) bool { return strings.Contains(line, word) })
}

func (b *become) missingPassword() error { return fmt.Errorf("Missing %s password", b.method) }
func (b *become) wrongPassword() error   { return fmt.Errorf("Incorrect %s password", b.method) }

var errNeedsTerminal = errors.New("the become method needs a terminal")

// diagnose finds the reason in what the method said before it gave up, or gives nil.
func (b *become) diagnose(said string, answered, onTerminal bool) error {
	has := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	switch {
	case !b.active():
		return nil
	case !onTerminal && has("must have a tty", "a terminal is required", "no tty present", "from a terminal", "must be a tty", "tty is required"):
		return errNeedsTerminal
	case answered && has("Authentication fail", "ncorrect password", "Sorry, try again", "su: Sorry"):
		return b.wrongPassword()
	case b.password == "" && has("a password is required", "Authentication required", "Authorization required", "authentication is required"):
		return b.missingPassword()
	}
	return nil
}
