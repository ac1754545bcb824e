package system

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"slices"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/py/oserror"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func knownHostsModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runKnownHosts), Spec: module.Spec{
		Name: "ansible.builtin.known_hosts", Summary: "Add or remove a host's key in a known_hosts file", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewSetting},
		Params: []module.Param{
			{Name: "name", Aliases: []string{"host"}, Required: true, Doc: "The host, or [host]:port."},
			{Name: "key", Doc: "The whole line, host first. Without it, `absent` removes all of the host's keys."},
			{Name: "path", Type: module.Path, Default: "~/.ssh/known_hosts", Doc: "The file. Its folder must exist."},
			{Name: "hash_host", Type: module.Bool, Default: false, Doc: "Write the host's name as a hash."},
			{Name: "state", Default: "present", Choices: []any{"absent", "present"}, Doc: "Whether the key should be known."},
		},
	}}
}

// knownHost is a line of known_hosts, as sshd(8) describes it.
type knownHost struct{ marker, hosts, kind, key string }

const hashedHost = "|1|"

func parseKnownHost(line string) (entry knownHost, ok bool) {
	fields := strings.Fields(line)
	if len(fields) > 0 && fields[0][0] == '@' {
		entry.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return entry, false
	}
	entry.hosts, entry.kind, entry.key = fields[0], fields[1], fields[2]
	return entry, true
}

func hashHost(name string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(name))
	return hashedHost + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (k knownHost) covers(name string) bool {
	if hashed, found := strings.CutPrefix(k.hosts, hashedHost); found {
		encoded, _, _ := strings.Cut(hashed, "|")
		salt, _ := base64.StdEncoding.DecodeString(encoded)
		return hashHost(name, salt) == k.hosts
	}
	covered := false
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if fnmatch.Match(strings.ReplaceAll(pattern, "[", "[[]"), name) {
			if negated {
				return false
			}
			covered = true
		}
	}
	return covered
}

func runKnownHosts(_ context.Context, call *module.Call) (*value.Dict, error) {
	args := call.Args
	name, file, present := strings.ToLower(args.String("name")), args.String("path"), args.String("state") == "present"
	line, err := wantedKnownHost(args, name)
	if err != nil {
		return nil, err
	}
	before, unreadable := readIfExists(call.Host, file)
	if unreadable != nil {
		unreadable = module.Failf(nil, "Failed to read %s: %s", file, unreadable)
	}
	// What is no file holds no key, and fails only a task that has one to add.
	if unreadable != nil && hostfs.IsFile(call.Host, file) {
		return nil, unreadable
	}
	after := editKnownHosts(before, name, line, present)
	rule := cmp.Or(strings.TrimSpace(line), "every key of "+name)
	host.Preview(call.Host, host.RuleSetting(file, rule, present == (after == before), present))
	result := args.Values.Copy().Set("changed", after != before)
	diff := value.DictOf("before_header", file, "after_header", file, "before", before, "after", after)
	if unreadable == nil && !hostfs.Exists(call.Host, file) {
		diff.Set("before_header", "/dev/null")
	}
	if result.Set("diff", diff); line == "" {
		diff.Set("after", before) // Ansible shows no difference when all of a host's keys go
	}
	switch {
	case after == before && !present && line != "":
		return result, nil
	case call.Check:
		return value.DictOf("changed", after != before, "diff", diff), nil
	case after == before:
		return result, nil
	case unreadable != nil:
		return nil, unreadable
	}
	if line == "" { // as `ssh-keygen -R` does
		_ = call.Host.Remove(file + ".old")
		if err := fileattr.Clone(call.Host, file, file+".old"); err != nil {
			return nil, err
		}
	}
	if err := writeKnownHosts(call.Host, file, after, line == ""); err != nil {
		return nil, module.Failf(nil, "Failed to write to file %s: %s", file, oserror.Describe(err))
	}
	return result, nil
}

// writeKnownHosts replaces a link at file. Removing all of a host's keys narrows the mode, as `ssh-keygen -R` does.
func writeKnownHosts(h host.Host, file, content string, wholeHost bool) error {
	var options host.WriteOptions
	if old, err := h.Stat(file); err == nil && wholeHost {
		options.Prepare = func(temporary string) error { return h.Chmod(temporary, old.Perm&0o644) }
	}
	return h.WriteFile(file, strings.NewReader(content), options)
}

func wantedKnownHost(args module.Args, name string) (string, error) {
	line := endLine(args.String("key"))
	switch {
	case line == "" && args.String("state") == "present":
		return "", module.Failf(nil, "No key specified when adding a host")
	case line == "":
		return "", nil
	case strings.Contains(name, ","):
		return "", module.Failf(nil, "Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	}
	// The output of ssh-keyscan has several lines, and comments among them.
	text, matched := "", false
	for one := range strings.Lines(line) {
		entry, ok := parseKnownHost(one)
		if ok && entry.covers(name) {
			if matched = true; args.Bool("hash_host") {
				salt := make([]byte, sha1.Size)
				_, _ = rand.Read(salt) // never fails
				fields := strings.Fields(one)
				fields[slices.Index(fields, entry.hosts)] = hashHost(name, salt)
				one = strings.Join(fields, " ") + "\n"
			}
		}
		text += one
	}
	if !matched {
		return "", module.Failf(nil, "Host parameter does not match hashed host field in supplied key")
	}
	return text, nil
}

// editKnownHosts takes a line for the same key if it has the same type, and replaces it unless it is the same in all.
func editKnownHosts(text, name, wantedLines string, present bool) string {
	lines := slices.Collect(strings.Lines(text))
	if wantedLines == "" {
		return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
			entry, ok := parseKnownHost(line)
			return ok && entry.marker == "" && entry.covers(name)
		}), "")
	}
	added := ""
	for wantedLine := range strings.Lines(wantedLines) {
		wanted, ok := parseKnownHost(wantedLine)
		if !ok {
			continue
		}
		same, rival := findKnownHost(lines, name, wanted)
		// An older key before the very entry is replaced all the same, unless the task gives that one too.
		stale := rival >= 0 && !givesKeyOf(wantedLines, lines[rival])
		switch {
		case present && same >= 0 && !stale:
			continue
		case present:
			added += wantedLine
		case same >= 0:
			rival = same
		}
		if rival >= 0 {
			lines = slices.Delete(lines, rival, rival+1)
		}
	}
	if added == "" {
		return strings.Join(lines, "")
	}
	return endLine(strings.Join(lines, "")) + added
}

func givesKeyOf(wantedLines, line string) bool {
	known, _ := parseKnownHost(line)
	return strings.Count(wantedLines, "\n") > 1 && slices.Contains(strings.Fields(wantedLines), known.key)
}

// findKnownHost returns the index of the very entry, and that of another key of its type, each -1 if there is none.
// Authorities and revocations stand side by side, so they have no rivals.
func findKnownHost(lines []string, name string, wanted knownHost) (same, rival int) {
	rival = -1
	for i, line := range lines {
		entry, ok := parseKnownHost(line)
		if !ok || !entry.covers(name) {
			continue
		}
		if strings.HasPrefix(entry.hosts, hashedHost) && strings.HasPrefix(wanted.hosts, hashedHost) {
			entry.hosts = wanted.hosts
		}
		if entry == wanted {
			return i, rival
		} else if rival < 0 && entry.marker+wanted.marker == "" && entry.kind == wanted.kind {
			rival = i
		}
	}
	return -1, rival
}
