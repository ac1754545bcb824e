package system

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pycodec"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/web"
)

func authorizedKeyModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runAuthorizedKey), Spec: module.Spec{
		Name: "ansible.posix.authorized_key", Summary: "Add or remove keys in a user's authorized_keys", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewEdit, Batchable: true},
		Params: []module.Param{
			{Name: "user", Required: true, Doc: "Whose file it is."},
			{Name: "key", NeedsExtras: module.MayBeURL, Required: true, Doc: "The public keys, one a line, or an http, https or file URL that holds them."},
			{Name: "path", Type: module.Path, Doc: "The file, in place of ~/.ssh/authorized_keys."},
			{Name: "manage_dir", Type: module.Bool, Default: true, Doc: "Make the file's folder, and give it to the user alone."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the keys should be there."},
			{Name: "key_options", Doc: "Options to put before each key."},
			{Name: "exclusive", Type: module.Bool, Default: false, Doc: "Remove everything else from the file."},
			{Name: "comment", Doc: "A comment in place of each key's own."},
			{Name: "validate_certs", Type: module.Bool, Default: true, Doc: "Check the certificate of an https URL."},
			{Name: "follow", Type: module.Bool, Default: false, Doc: "Write through a link rather than replace it."},
		},
	}}
}

// authorizedKey is a line of the file. One that holds no key has only its text, in id.
type authorizedKey struct {
	id, kind, comment string
	options           []string
}

func (k authorizedKey) String() string {
	if k.kind == "" {
		return endLine(k.id)
	}
	return strings.TrimLeft(strings.Join(k.options, ",")+" ", " ") + k.kind + " " + k.id + " " + k.comment + "\n"
}

// splitUnquoted splits at the separators that are outside double quotes.
func splitUnquoted(text, separators string) []string {
	quoted, escaped := false, false
	return strings.FieldsFunc(text, func(r rune) bool {
		quoted, escaped = quoted != (r == '"' && !escaped), r == '\\'
		return !quoted && strings.ContainsRune(separators, r)
	})
}

func parseAuthorizedKey(line string) authorizedKey {
	words := splitUnquoted(line, " \t\r\n")
	at := slices.IndexFunc(words, func(word string) bool {
		return slices.ContainsFunc([]string{"ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-", "rsa-sha2-", "webauthn-sk-"},
			func(prefix string) bool { return strings.HasPrefix(word, prefix) })
	})
	if at < 0 || at+1 == len(words) || words[0][0] == '#' {
		return authorizedKey{id: line}
	}
	return authorizedKey{id: words[at+1], kind: words[at], comment: strings.Join(words[at+2:], " "),
		options: splitUnquoted(strings.Join(words[:at], " "), ",")}
}

func runAuthorizedKey(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	text, err := keysText(ctx, call)
	if err != nil {
		return nil, err
	}
	user, err := keysOwner(call)
	if err != nil {
		return nil, err
	}
	wanted, err := wantedKeys(call, text)
	if err != nil {
		return nil, err
	}
	file := args.String("path")
	if !args.Given("path") {
		file = pypath.Join(user.Home, ".ssh/authorized_keys")
	}
	before, err := readIfFile(call.Host, file)
	if err != nil {
		return nil, err
	}
	before = pycodec.UniversalNewlines(before)
	after, changed := editAuthorizedKeys(before, wanted, args.String("state") == "present", args.Bool("exclusive"))
	result := args.Values.Copy().Set("keyfile", file)
	if !changed {
		return result, nil
	}
	target := file
	if args.Bool("follow") {
		target = pypath.Real(call.Host, file)
	}
	if result.Set("changed", true); call.Diff {
		result.Set("diff", value.DictOf("before_header", file, "after_header", target, "before", before, "after", after))
	}
	if call.Check {
		return result, nil
	}
	if err := writeAuthorizedKeys(call, user, pypath.Dir(file), target, after); err != nil {
		return nil, err
	}
	return result, nil
}

// keysOwner gives nil in check mode for a user who is yet to be made.
func keysOwner(call *module.Call) (*host.User, error) {
	name := call.Args.String("user")
	user, err := userNamed(call.Host, name)
	switch {
	case err != nil || user != nil:
		return user, err
	case !call.Check:
		return nil, module.Failf(nil, "Failed to lookup user %s: %s", name, value.Repr("getpwnam(): name not found: "+value.Repr(name)))
	case !call.Args.Given("path"):
		return nil, module.Failf(nil, "Either user must exist or you must provide full path to key file in check mode")
	}
	return nil, nil
}

// keysText gives `key`, or what is at its URL.
func keysText(ctx context.Context, call *module.Call) (string, error) {
	text := call.Args.String("key")
	if strings.HasPrefix(text, "http") {
		return downloadKeys(ctx, call, text)
	}
	file, isFile := strings.CutPrefix(text, "file://")
	if !isFile {
		return text, nil
	}
	content, err := call.Host.ReadFile(file)
	if err != nil {
		return "", module.Failf(nil, "Path to a key file not found: %s", file)
	}
	return string(content), nil
}

func wantedKeys(call *module.Call, text string) ([]authorizedKey, error) {
	var keys []authorizedKey
	for _, line := range value.SplitLines(strings.TrimPrefix(text, "\ufeff"), false) {
		// A line of spaces is refused. It is what a template leaves of no keys, and `exclusive` would then remove them all.
		if line == "" || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		key := parseAuthorizedKey(line)
		if key.kind == "" {
			return nil, module.Failf(nil, "invalid key specified: %s", line)
		}
		if call.Args.Given("key_options") {
			key.options = splitUnquoted(strings.TrimSpace(call.Args.String("key_options")), ",")
		}
		if call.Args.Given("comment") {
			key.comment = call.Args.String("comment")
		}
		if strings.Contains(strings.TrimSpace(key.String()), "\n") {
			return nil, module.Failf(nil, "The key's options or comment hold a line break.")
		}
		keys = append(keys, key)
	}
	return keys, nil
}

func downloadKeys(ctx context.Context, call *module.Call, address string) (string, error) {
	body, err := web.Open(ctx, call.Host, address, web.Options{Insecure: !call.Args.Bool("validate_certs")})
	if err != nil {
		return "", module.Failf(nil, "Error getting key from: %s", address)
	}
	defer func() { _ = body.Close() }()
	const largest = 16 << 20
	keys, err := io.ReadAll(io.LimitReader(body, largest))
	if err != nil || len(keys) == largest {
		return "", module.Failf(nil, "Error getting key from: %s", address)
	}
	return string(keys), nil
}

func editAuthorizedKeys(text string, wanted []authorizedKey, present, exclusive bool) (edited string, changed bool) {
	var keys []authorizedKey
	remove := func(id string) {
		keys = slices.DeleteFunc(keys, func(k authorizedKey) bool { return k.id == id })
	}
	for line := range strings.Lines(text) {
		key := parseAuthorizedKey(line)
		remove(key.id) // of equal lines the last is kept
		keys = append(keys, key)
	}
	for _, key := range wanted {
		i := slices.IndexFunc(keys, func(k authorizedKey) bool { return k.id == key.id })
		if i < 0 && !present || i >= 0 && present && keys[i].kind == key.kind && keys[i].comment == key.comment &&
			slices.Equal(slices.Sorted(slices.Values(keys[i].options)), slices.Sorted(slices.Values(key.options))) {
			continue
		}
		remove(key.id)
		if changed = true; present {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		if present && exclusive && !slices.ContainsFunc(wanted, func(k authorizedKey) bool { return k.id == key.id }) {
			changed = true
		} else {
			edited += key.String()
		}
	}
	return edited, changed
}

func writeAuthorizedKeys(call *module.Call, user *host.User, dir, file, content string) error {
	h := call.Host
	if call.Args.Bool("manage_dir") {
		if !hostfs.Exists(h, dir) {
			if err := h.Mkdir(dir, 0o700); err != nil {
				return module.Failf(nil, "Failed to create directory %s : %s", dir, oserror.Describe(err))
			}
		}
		// The user may have pointed .ssh at somebody else's folder, which must not become theirs.
		if !hostfs.IsLink(h, dir) {
			if err := cmp.Or(h.Lchown(dir, user.UID, user.GID), h.Chmod(dir, 0o700)); err != nil {
				return err
			}
		}
	} else if err := hostfs.MkdirAll(h, dir); err != nil {
		return err
	}
	if err := writeOwned(h, file, content, user, 0o600); err != nil {
		return fileattr.WriteFailure(file, err)
	}
	return nil
}
