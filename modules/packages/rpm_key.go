package packages

import (
	"context"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/hostfs"
)

func rpmKeyModule() *module.Module {
	return &module.Module{
		Spec: module.Spec{
			Name: "ansible.builtin.rpm_key", Summary: "Add or remove a key that rpm trusts.", CheckMode: true,
			Traits: module.Traits{Preview: module.PreviewIfUnchanged},
			Params: []module.Param{
				{Name: "key", Required: true, Doc: "The key's URL or its path on the host. The id of an imported key will do, too."},
				{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether rpm should trust the key."},
				{Name: "fingerprint", Type: module.List, Elements: module.Str, Doc: "Import the key only if it has one of these fingerprints."},
				validateCertsParam(),
			},
			Uninterruptible: true,
		},
		Run: runRPMKey,
	}
}

func runRPMKey(ctx context.Context, call *module.Call) (*value.Dict, error) {
	file, keys, err := locateRPMKey(ctx, call)
	if err != nil {
		return nil, err
	}
	imported, err := importedRPMKey(ctx, call, keys[0])
	wanted := call.Args.String("state") == "present"
	if err != nil || wanted == (imported != "") {
		return value.DictOf("changed", false), err
	}
	args := []string{"--erase", "--allmatches", imported}
	if wanted {
		if file == "" {
			return nil, module.Failf(nil, "When importing a key, a valid file must be given")
		}
		if err := checkFingerprint(call.Args.Strings("fingerprint"), keys[0]); err != nil {
			return nil, err
		}
		args = []string{"--import", pypath.Abs(file)}
	}
	command, err := tool(call.Host, "rpm", args...)
	if err == nil && !call.Check {
		err = mustRun(ctx, call.Host, command)
	}
	return value.DictOf("changed", err == nil), err
}

// locateRPMKey returns the file that holds the task's key, if it named one, and at least one key.
func locateRPMKey(ctx context.Context, call *module.Call) (file string, keys []publicKey, err error) {
	file = call.Args.String("key")
	id := strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(file)), "0X")
	switch {
	case isURL(file):
		if file, err = downloadFile(ctx, call.Host, file, call.Args.Bool("validate_certs")); err != nil {
			return "", nil, module.Failf(nil, "failed to fetch key at %s , error was: %v", call.Args.String("key"), err)
		}
	case len(id) >= 8 && strings.Trim(id, "0123456789ABCDEF") == "":
		return "", []publicKey{{id: id}}, nil
	case !hostfs.IsFile(call.Host, file):
		return "", nil, module.Failf(nil, "Not a valid key %s", file)
	}
	material, err := readIfPresent(call.Host, file)
	if err == nil && isURL(call.Args.String("key")) && !strings.Contains(material, armouredKeyMark) {
		err = module.Failf(nil, "Not a public key: %s", call.Args.String("key"))
	}
	if err == nil {
		keys, err = inspectKeys(ctx, call.Host, material)
	}
	if err == nil && len(keys) == 0 {
		err = module.Failf(nil, "Unexpected gpg output")
	}
	return file, keys, err
}

// importedRPMKey returns the pseudo-package that holds a key, or "". Its version is the end of the key's fingerprint.
func importedRPMKey(ctx context.Context, call *module.Call, key publicKey) (string, error) {
	output, err := ask(ctx, call.Host, "rpm", "--query", "--queryformat", rpmQueryFormat, "gpg-pubkey")
	id := strings.ToLower(key.id)
	for _, p := range parseRPMList(output.Stdout) {
		if strings.HasSuffix(id, p.version) || strings.HasSuffix(p.version, id) {
			return "gpg-pubkey-" + p.version, nil
		}
	}
	return "", err
}

func checkFingerprint(given []string, key publicKey) error {
	for i, fingerprint := range given {
		given[i] = strings.ToUpper(strings.ReplaceAll(fingerprint, " ", ""))
	}
	if strings.Join(given, "") == "" || slices.Contains(given, key.fingerprint) {
		return nil
	}
	return module.Failf(nil, "The specified fingerprint, '%s', does not match the key fingerprint '%s'", strings.Join(given, ", "), key.fingerprint)
}
