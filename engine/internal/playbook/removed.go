package playbook

import (
	"fmt"

	"goplay/internal/base/diag"
	"goplay/internal/base/value"
)

// modernize rewrites the keywords that Ansible has removed into those that replaced them.
func (l *Loader) modernize(data *value.Dict) *value.Dict {
	original := data
	replace := func(old, replacement string, v value.Value) {
		if data == original {
			data = data.Copy()
		}
		pos := data.KeyPos(old)
		l.deprecate(pos, fmt.Sprintf("`%s` was removed from Ansible; use `%s`.", old, replacement))
		data.Delete(old)
		if !data.Has(replacement) && v != nil {
			data.PutAt(replacement, v, pos)
		}
	}
	for key, v := range original.Named() {
		switch key {
		case "sudo", "su":
			replace(key, "become", v)
			if !data.Has("become_method") {
				data.Put("become_method", key)
			}
		case "sudo_user", "su_user":
			replace(key, "become_user", v)
		case "always_run":
			var checkMode value.Value
			if always, _ := value.AsBool(v); always {
				checkMode = false
			}
			replace(key, "check_mode", checkMode)
		}
	}
	return data
}

// renameUser reads a play's `user`, the first name of `remote_user`.
func renameUser(play *value.Dict) (*value.Dict, error) {
	if !play.Has("user") {
		return play, nil
	}
	if play.Has("remote_user") {
		return nil, diag.Syntaxf(play.KeyPos("user"), "both 'user' and 'remote_user' are set for this play. "+
			"The use of 'user' is deprecated, and should be removed")
	}
	play = play.Copy()
	user, _ := play.Delete("user")
	return play.Set("remote_user", user), nil
}
