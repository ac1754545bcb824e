package mysql

import (
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"goplay/internal/base/value"
	"goplay/modules/databases/internal/planned"
)

const nativePlugin = "mysql_native_password"

var nativeHashPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\*[0-9a-fA-F]{40}$`) })

// nativeHash is made here, as a statement may end up in the server's log.
func (a *account) nativeHash() string {
	password := a.Args.String("password")
	if a.Args.Bool("encrypted") {
		return password
	}
	inner := sha1.Sum([]byte(password))
	return fmt.Sprintf("*%X", sha1.Sum(inner[:]))
}

// storedHash is in one column or the other, depending on the release.
func storedHash(row *value.Dict) string {
	return cmp.Or(row.Text("Password"), row.Text("authentication_string"))
}

func (a *account) withHash(plugin, hash string) string {
	if !a.has(alterUser) && cmp.Or(plugin, nativePlugin) == nativePlugin {
		return "IDENTIFIED BY PASSWORD " + a.literal(hash)
	}
	if a.mariaDB || plugin == nativePlugin || hash == "" {
		return "IDENTIFIED WITH " + a.literal(plugin) + " AS " + a.literal(hash)
	}
	return fmt.Sprintf("IDENTIFIED WITH %s AS 0x%X", a.literal(plugin), hash) // a salt may hold any byte
}

// pluginHash is what the task's plugin would store, or "" if only the server can tell.
func (a *account) pluginHash() string {
	if salt := a.Args.String("salt"); salt != "" && a.Args.String("plugin_hash_string") == "" {
		return sha2Hash(a.Args.String("plugin_auth_string"), salt)
	}
	return a.Args.String("plugin_hash_string")
}

func (a *account) withPlugin() (string, error) {
	plugin, secret := a.Args.String("plugin"), a.Args.String("plugin_auth_string")
	clause := "IDENTIFIED WITH " + a.literal(plugin)
	switch hash := a.pluginHash(); {
	case hash != "":
		return a.withHash(plugin, hash), nil
	case secret == "":
		return clause, nil
	case plugin == "pam":
		return clause + " USING " + a.literal(secret), nil
	case plugin == ed25519Plugin:
		return a.withEd25519(secret)
	case a.mariaDB: // it would log the statement, and quote the password in its syntax error
		return "", fmt.Errorf("MariaDB takes no plugin_auth_string for the plugin %s: give password or plugin_hash_string", plugin)
	}
	return clause + " BY " + a.literal(secret), nil // MySQL keeps this password out of its logs
}

// firstIdentification is the clause for a new account, with a space before it.
func (a *account) firstIdentification() (string, error) {
	a.passwordChanged = true
	if a.Args.String("update_password") == "on_new_username" {
		others, err := a.rows("SELECT * FROM mysql.user WHERE User = " + a.literal(a.user))
		if err != nil {
			return "", err
		}
		differs := func(row *value.Dict) bool {
			// To Ansible, MariaDB's two columns are two passwords unless they agree, which they don't under ed25519.
			isAmbiguous := a.mariaDB && row.Text("Password") != row.Text("authentication_string")
			return isAmbiguous || row.Text("plugin") != others[0].Text("plugin") || storedHash(row) != storedHash(others[0])
		}
		if slices.ContainsFunc(others, differs) {
			a.Warnf("An account with the username %s has a different password than the others existing accounts. Thus on_new_username "+
				"can't decide which password to reuse so it will use your provided password instead. If no password is provided, "+
				"the account will have an empty password!", a.user)
		} else if len(others) > 0 {
			a.passwordChanged = false
			return " " + a.withHash(cmp.Or(others[0].Text("plugin"), nativePlugin), storedHash(others[0])), nil
		}
	}
	switch {
	case a.Args.String("password") != "":
		hash := a.nativeHash()
		return " " + a.withHash(nativePlugin, hash), a.checkNewHash(hash)
	case a.Args.String("plugin") != "":
		clause, err := a.withPlugin()
		return " " + clause, err
	}
	return "", nil
}

// checkNewHash gives MariaDB's own refusal of a password that was passed off as a hash, before it can log that.
func (a *account) checkNewHash(hash string) error {
	const hashLength, errNoHash = 41, 1372
	if a.mariaDB && len(hash) != hashLength && hash != "invalid" {
		return &serverError{errNoHash, "Password hash should be a 41-digit hexadecimal number"}
	}
	return nil
}

func (a *account) updatesPassword() bool { return a.Args.String("update_password") == "always" }

// errOperationFailed is MariaDB's answer to an ALTER USER of an account that authenticates by its socket.
const errOperationFailed = 1396

func (a *account) setPassword() error {
	if a.Args.String("password") == "" || !a.updatesPassword() {
		return nil
	}
	hash := a.nativeHash()
	if !nativeHashPattern().MatchString(hash) {
		return errors.New("encrypted was specified however it does not appear to be a valid hash expecting: *SHA1(SHA1(your_password))")
	}
	if hash == storedHash(a.row) {
		return nil
	}
	a.passwordChanged = true
	a.row.Set("plugin", nativePlugin).Set("authentication_string", hash)
	if a.Check {
		a.note("Password updated")
		return nil
	}
	if !a.has(alterUser) {
		a.note("Password updated (old style)")
		return a.change("SET PASSWORD FOR " + a.sql() + " = " + a.literal(hash))
	}
	a.note("Password updated (new style)")
	err := a.alter(a.withHash(nativePlugin, hash))
	if refusal, ok := errors.AsType[*serverError](err); !ok || refusal.number != errOperationFailed {
		return err
	}
	a.note("Password forced update")
	update := "UPDATE mysql.user SET plugin = '" + nativePlugin + "', Password = '', authentication_string = " + a.literal(hash)
	if err := a.change(update + a.where()); err != nil {
		return err
	}
	return a.change("FLUSH PRIVILEGES")
}

// setPlugin changes the account each time for a `plugin_auth_string` without `salt`, as in Ansible.
func (a *account) setPlugin() error {
	plugin := a.Args.String("plugin")
	if plugin == "" || !a.updatesPassword() {
		return nil
	}
	wanted := cmp.Or(a.pluginHash(), a.Args.String("plugin_auth_string"))
	if plugin == a.row.Text("plugin") && (wanted == "" || wanted == a.row.Text("authentication_string")) {
		return nil
	}
	a.changed, a.passwordChanged = true, true
	if a.Check {
		return nil
	}
	clause, err := a.withPlugin()
	if err != nil {
		return err
	}
	return a.alter(clause)
}

func (a *account) setExpiry() error {
	var clause string
	lifetime := -1
	switch a.Args.String("password_expire") {
	case "":
		return nil
	case "default":
		clause = " DEFAULT"
	case "never":
		clause, lifetime = " NEVER", 0
	case "interval":
		if !a.Args.Given("password_expire_interval") {
			return errors.New("password_expire_interval is needed for that kind of expiry")
		}
		lifetime = a.Args.Int("password_expire_interval")
		clause = fmt.Sprintf(" INTERVAL %d DAY", lifetime)
	}
	query := "SELECT IFNULL(password_lifetime, -1) AS days, password_expired FROM mysql.user"
	if a.mariaDB {
		query = "SELECT JSON_VALUE(Priv, '$.password_lifetime') AS days, password_expired FROM mysql.user JOIN mysql.global_priv USING (User, Host)"
	}
	now, err := a.session.row(query + a.where())
	isSet := value.Str(now.Value("days")) == strconv.Itoa(lifetime)
	if clause == "" {
		isSet = now.Text("password_expired") == "Y"
	}
	if err != nil || isSet {
		return err
	}
	if a.Check {
		planned.Unknown(a.Call) // Ansible's check mode reports no change
		return nil
	}
	a.changed, a.passwordChanged = true, true
	return a.alter("PASSWORD EXPIRE" + clause)
}
