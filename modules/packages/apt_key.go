package packages

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func aptKeyModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.apt_key", Summary: "Add or remove a key that apt trusts, with apt-key.", CheckMode: true,
			Traits: module.Traits{Preview: module.PreviewIfUnchanged},
			Params: []module.Param{
				{Name: "id", Doc: "The key's id or fingerprint. Without it, it is read from the key."},
				{Name: "url", Doc: "Where to download the key."},
				{Name: "data", Doc: "The key itself."},
				{Name: "file", Type: module.Path, Doc: "A file on the host that holds the key."},
				{Name: "keyserver", Doc: "The key server to fetch `id` from."},
				{Name: "keyring", Type: module.Path, Doc: "The keyring to change, instead of apt's own."},
				{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether apt should trust the key."},
				validateCertsParam(),
			},
			Rules:           module.Rules{MutuallyExclusive: [][]string{{"data", "file", "keyserver", "url"}}},
			Uninterruptible: true,
		},
		Run: runAptKey,
	}
}

func validateCertsParam() module.Param {
	return module.Param{Name: "validate_certs", Type: module.Bool, Default: true, Doc: "Check the server's certificate when downloading."}
}

type aptKeyTask struct {
	*module.Call
	material string // the key, once it has been read
}

func runAptKey(ctx context.Context, call *module.Call) (*value.Dict, error) {
	for _, program := range []string{"apt-key", "gpg"} {
		if _, err := module.Require(call.Host, program); err != nil {
			return nil, err
		}
	}
	t, result := &aptKeyTask{Call: call}, value.DictOf("changed", false)
	given, err := t.identify(ctx)
	if err != nil {
		return nil, err
	}
	result.Set("id", given)
	id := strings.TrimPrefix(strings.ToUpper(given), "0X")
	if strings.Trim(id, "0123456789ABCDEF") != "" || len(id) != 8 && len(id) < 16 {
		return result, module.Failf(nil, "Invalid key_id")
	}
	listedAs := id[max(0, len(id)-16):]
	before, err := t.trusted(ctx, len(listedAs))
	if err != nil {
		return nil, err
	}
	result.Set("short_id", id[len(id)-8:]).Set("fp", listedAs).Set("key_id", id).Set("before", before)
	wanted := call.Args.String("state") == "present"
	if slices.Contains(before, listedAs) == wanted {
		return result, nil
	}
	if result.Set("changed", true); call.Check {
		return result, nil
	}
	problem := "failed to add the key"
	if wanted {
		err = t.add(ctx, id)
	} else {
		problem, err = "the key was not removed", t.change(ctx, "", "Unable to remove a key with id '"+id[len(id)-8:]+"'", "del", id[len(id)-8:])
	}
	if err != nil {
		return nil, err
	}
	after, err := t.trusted(ctx, len(listedAs))
	if err == nil && slices.Contains(after, listedAs) != wanted {
		err = module.Failf(nil, "apt-key did not return an error, but %s (check that the id is correct and *not* a subkey)", problem)
	}
	return result.Set("after", after), err
}

// identify returns the task's `id`, or else that of the key which it gives.
func (t *aptKeyTask) identify(ctx context.Context) (string, error) {
	if id := t.Args.String("id"); id != "" {
		return id, nil
	}
	if t.Args.String("keyserver") != "" {
		return "", module.Failf(nil, "Missing key_id, required with keyserver.")
	}
	if err := t.load(ctx); err != nil {
		return "", err
	}
	keys, err := inspectKeys(ctx, t.Host, t.material)
	if err != nil || len(keys) == 0 {
		return "", module.Failf(nil, "Unable to extract key from '%s'", cmp.Or(t.Args.String("file"), "-"))
	}
	return keys[0].id, nil
}

func (t *aptKeyTask) load(ctx context.Context) (err error) {
	var content []byte
	switch file, url := t.Args.String("file"), t.Args.String("url"); {
	case t.material != "":
	case file != "":
		content, err = t.Host.ReadFile(file)
		t.material = string(content)
	case url != "":
		if t.material, err = downloadText(ctx, t.Host, url, t.Args.Bool("validate_certs")); err != nil {
			err = module.Failf(nil, "Failed to download key at %s: %v", url, err)
		}
	default:
		t.material = t.Args.String("data")
	}
	return err
}

func (t *aptKeyTask) add(ctx context.Context, id string) error {
	if server := t.Args.String("keyserver"); server != "" {
		proxy := cmp.Or(t.Host.Getenv("HTTPS_PROXY"), t.Host.Getenv("https_proxy"), t.Host.Getenv("HTTP_PROXY"), t.Host.Getenv("http_proxy"))
		args := arguments(always("adv", "--no-tty", "--keyserver", server), when(proxy != "", "--keyserver-options", "http-proxy="+proxy), always("--recv", id))
		var err error
		for range 5 { // key servers are pools, of which some members are always down
			if err = t.change(ctx, "", "Error fetching key "+id+" from keyserver: "+server, args...); err == nil {
				break
			}
		}
		return err
	}
	if err := t.load(ctx); err != nil {
		return err
	}
	if t.material == "" {
		return module.Failf(nil, "No key to add ... how did i get here?!?!")
	}
	return t.change(ctx, t.material, "Unable to add a key from binary data", "add", "-")
}

func (t *aptKeyTask) command(args ...string) (host.Command, error) {
	keyring := t.Args.String("keyring")
	return tool(t.Host, "apt-key", arguments(when(keyring != "", "--keyring", keyring), always(args...))...)
}

func (t *aptKeyTask) change(ctx context.Context, input, problem string, args ...string) error {
	command, err := t.command(args...)
	if err != nil {
		return err
	}
	command.Stdin = strings.NewReader(input)
	output, err := t.Host.Run(ctx, command)
	if err == nil && output.Code != 0 {
		err = module.Failf(value.DictOf("cmd", strings.Join(command.Argv, " "), "rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr), "%s", problem)
	}
	return err
}

// trusted lists the last digits of each key and subkey that hasn't expired.
func (t *aptKeyTask) trusted(ctx context.Context, digits int) ([]string, error) {
	command, err := t.command("adv", "--list-public-keys", "--with-colons")
	if err != nil {
		return nil, err
	}
	output, err := t.Host.Query(ctx, tracelessAptKey(command, t.Args.String("keyring")))
	if err == nil && output.Code != 0 {
		err = module.Failf(value.DictOf("rc", output.Code, "stdout", output.Stdout, "stderr", output.Stderr), "Unable to list public keys")
	}
	var ids []string
	for _, key := range parseKeyListing(output.Stdout) {
		if !key.expired {
			ids = append(ids, key.id[len(key.id)-digits:])
		}
	}
	return ids, err
}
