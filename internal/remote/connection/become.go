package connection

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// BecomeMethod is a become plugin. It must be comparable.
type BecomeMethod interface {
	// Name is the short one, which the method's variables and settings hold.
	Name() string
	// Wrap gives the line that runs command as the other user. token is random text, for a prompt to hold.
	Wrap(b *Become, command, token string) string
	// IsPrompt reports whether a line that has not ended asks for the password.
	IsPrompt(b *Become, line, token string) bool
	Traits(b *Become) BecomeTraits
}

// BecomeTraits are what a connection adapts to in a become method, with the options that it was given.
type BecomeTraits struct {
	// NeedsTerminal is true where it is known beforehand that a pipe won't do.
	NeedsTerminal bool
	// LeavesInputAlone says that what is written to the command is sure not to be taken for a password.
	LeavesInputAlone bool
	Environment      Environment
	// Plugin names the Python plugin behind the method. If the agent doesn't start under it, Ansible takes the task.
	Plugin string
}

// Become says how to run as another user. The zero value does not.
type Become struct {
	Method         BecomeMethod
	User, Password string
	// Executable and Flags are shell text, as people rely on `become_exe: sudo su -`.
	Executable, Flags string
	// Prompts are the user's own words for "password", one a line.
	Prompts string
}

func resolveBecome(t *Target, loginUser string, pool *Options) (Become, error) {
	o, s, keywords := t.options(), t.Settings, t.Keywords
	wanted := s.Become
	if keywords.Become != nil {
		wanted = *keywords.Become
	}
	if !o.flag(wanted, "ansible_become") {
		return Become{}, o.err
	}
	name := cmp.Or(o.text(keywords.BecomeMethod, "ansible_become_method"), s.BecomeMethod)
	if o.err != nil {
		return Become{}, o.err
	}
	b, err := becomeBy(name, t, pool)
	if err != nil {
		return Become{}, err
	}
	if strings.HasPrefix(b.User, "-") {
		return Become{}, fmt.Errorf("%s would take the become_user %q for an option", b.Method.Name(), b.User)
	}
	// A second line would be read by the command, and not as a password.
	b.Password, _, _ = strings.Cut(b.Password, "\n")
	if b.User == loginUser && !s.BecomeAllowSameUser {
		return Become{}, nil
	}
	return b, nil
}

// becomeBy reads the options of the named method.
func becomeBy(methodName string, t *Target, pool *Options) (Become, error) {
	method, err := pool.Providers.BecomeMethod(methodName)
	if err != nil && pool.BecomePlugin != nil {
		if b, serves := pool.BecomePlugin(methodName, t); serves {
			return b, nil
		}
	}
	if err != nil {
		return Become{}, err
	}
	s, keywords := t.Settings, t.Keywords
	own, name := t.settings(), method.Name()
	b := Become{
		Method:     method,
		User:       cmp.Or(own.TextOr(name+".become_user", keywords.BecomeUser), "root"),
		Password:   own.TextOr(name+".become_pass", s.BecomePassword),
		Executable: cmp.Or(own.TextOr(name+".become_exe", keywords.BecomeExe), name),
		Flags:      own.TextOr(name+".become_flags", keywords.BecomeFlags),
		Prompts:    strings.ToLower(strings.Join(own.List(name+".prompt_l10n"), "\n")),
	}
	if method == (sudo{}) {
		own.Refuse("sudo.sudo_chdir")
	}
	return b, own.Err()
}

func (b *Become) active() bool { return b.Method != nil }

// unprivileged says that the account is an ordinary one, which a later task may want to change or remove.
func (b *Become) unprivileged() bool { return b.active() && b.User != "root" }

func (b *Become) traits() BecomeTraits {
	if !b.active() {
		return BecomeTraits{LeavesInputAlone: true}
	}
	return b.Method.Traits(b)
}

func (b *Become) wrap(command, token string) string {
	if !b.active() {
		return command
	}
	return b.Method.Wrap(b, command, token)
}

// asksForPassword recognises the prompt of a method that can't be told what to ask.
func (b *Become) asksForPassword(line string) bool {
	line = strings.ToLower(strings.TrimSpace(line))
	if !strings.HasSuffix(line, ":") && !strings.HasSuffix(line, "：") {
		return false
	}
	const usual = "password\npasswort\npassord\nmot de passe\ncontraseña\ncontrasenya\nsenha\nparola\nwachtwoord\nlösenord\n" +
		"adgangskode\nsalasana\nhasło\nheslo\njelszó\nlozinka\nпароль\nпарола\nκωδικός\nסיסמה\nパスワード\n암호\n密码\n密碼\n口令"
	return slices.ContainsFunc(strings.Split(cmp.Or(b.Prompts, usual), "\n"), func(word string) bool { return strings.Contains(line, word) })
}

func (b *Become) missingPassword() error { return fmt.Errorf("Missing %s password", b.Method.Name()) }
func (b *Become) wrongPassword() error   { return fmt.Errorf("Incorrect %s password", b.Method.Name()) }

var errNeedsTerminal = errors.New("the become method needs a terminal")

// diagnose finds the reason in what the method said before it gave up, or gives nil.
func (b *Become) diagnose(said string, answered, onTerminal bool) error {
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
	case b.Password == "" && has("a password is required", "Authentication required", "Authorization required", "authentication is required"):
		return b.missingPassword()
	}
	return nil
}
