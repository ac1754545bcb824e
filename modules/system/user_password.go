package system

import (
	"strconv"
	"strings"
	"time"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/tool"
)

// shadowEntry is a line of shadow(5). It is empty where the line is missing or may not be read.
type shadowEntry []string

const (
	minimumAgeField = 3 + iota
	maximumAgeField
	warningField
	inactivityField
	expiryField
)

const secondsInDay = 24 * 60 * 60

func (u *userTask) shadow() shadowEntry {
	if entry := localEntry(u.Host, "/etc/shadow", u.name); entry != nil || localEntry(u.Host, "/etc/passwd", u.name) != nil {
		return entry
	}
	if getent, found := tool.Find(u.ctx, u.Call, "getent"); found {
		return strings.Split(strings.TrimSpace(getent.Ask("--", "shadow", u.name).Stdout), ":")
	}
	return nil
}

func (s shadowEntry) hash(user *host.User) string {
	if len(s) > 1 && len(user.Password) <= 1 {
		return s[1]
	}
	return user.Password
}

// days gives -1 for an empty field, as chage does.
func (s shadowEntry) days(field int) int {
	if field < len(s) {
		if days, err := strconv.Atoi(s[field]); err == nil {
			return days
		}
	}
	return -1
}

func (u *userTask) expiryDay() int {
	if u.Args.Float("expires") < 0 {
		return -1
	}
	return int(u.Args.Float("expires") / secondsInDay)
}

func (u *userTask) expiryDate() string {
	if u.expiryDay() < 0 {
		return ""
	}
	return time.Unix(int64(u.Args.Float("expires")), 0).UTC().Format(time.DateOnly)
}

// setLocalExpiry is for libuser, whose other tools take no date.
func (u *userTask) setLocalExpiry() error {
	return u.doWith("lchage", host.OtherAccountChange{What: "a user's expiry"}, "-E", strconv.Itoa(u.expiryDay()), u.name)
}

// setPassword goes through chpasswd, since `usermod -p` would show the hash to anybody who lists processes.
func (u *userTask) setPassword() error {
	chpasswd, err := tool.Require(u.ctx, u.Call, "chpasswd")
	if err != nil {
		return err
	}
	hash := u.Args.String("password")
	if u.Args.Bool("password_lock") {
		hash = "!" + hash
	}
	return u.do(chpasswd.Input(u.name+":"+hash+"\n"), host.PasswordChange{User: u.name, Hash: hash}, "-e")
}

func (u *userTask) agePassword() error {
	var options []string
	var shadow shadowEntry
	for _, limit := range []struct {
		param, flag string
		field       int
	}{
		{"password_expire_min", "-m", minimumAgeField}, {"password_expire_max", "-M", maximumAgeField},
		{"password_expire_warn", "-W", warningField}, {"password_expire_account_disable", "-I", inactivityField},
	} {
		if !u.Args.Given(limit.param) {
			continue
		}
		if shadow == nil {
			shadow = u.shadow()
		}
		if days := u.Args.Int(limit.param); days != shadow.days(limit.field) {
			options = append(options, limit.flag, strconv.Itoa(days))
		}
	}
	if len(options) == 0 {
		return nil
	}
	return u.doWith("chage", host.OtherAccountChange{What: "the limits on a password's age"}, append(options, u.name)...)
}

// looksHashed reports whether a password is in crypt(3)'s form, or is one of the marks of a disabled one.
func looksHashed(password string) bool {
	if password == "*" || password == "!" || password == strings.Repeat("*", 13) {
		return true
	}
	fields := strings.Split(password, "$")
	if len(fields) < 3 || strings.ContainsAny(password, ":*!") {
		return false
	}
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./="
	digest := fields[len(fields)-1]
	length, known := map[string]int{"1": 22, "5": 43, "6": 86}[fields[1]]
	return strings.Trim(digest, alphabet) == "" && (!known || len(digest) == length)
}
