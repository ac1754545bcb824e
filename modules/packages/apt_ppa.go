package packages

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

const ppaKeyServer = "hkp://keyserver.ubuntu.com:80"

// ppa is one of Launchpad's personal package archives.
type ppa struct{ owner, name, codename string }

func parsePPA(call *module.Call, repo string) *ppa {
	owner, name, _ := strings.Cut(strings.TrimPrefix(repo, "ppa:"), "/")
	codename := call.Args.String("codename")
	release, _ := readIfPresent(call.Host, "/etc/os-release")
	for _, line := range lines(release) {
		if own, found := strings.CutPrefix(line, "VERSION_CODENAME="); found && codename == "" {
			codename = strings.Trim(own, `"'`)
		}
	}
	return &ppa{owner: owner, name: cmp.Or(name, "ppa"), codename: codename}
}

func (p *ppa) source() string {
	return fmt.Sprintf("deb https://ppa.launchpadcontent.net/%s/%s/ubuntu %s main", p.owner, p.name, p.codename)
}

// trust asks Launchpad which key signs the archive, and fetches it from Ubuntu's key server.
func (p *ppa) trust(ctx context.Context, call *module.Call) error {
	address := "https://api.launchpad.net/1.0/~" + url.PathEscape(p.owner) + "/+archive/" + url.PathEscape(p.name)
	var archive struct {
		Fingerprint string `json:"signing_key_fingerprint"`
	}
	text, err := downloadText(ctx, call.Host, address, call.Args.Bool("validate_certs"))
	if err == nil {
		err = json.Unmarshal([]byte(text), &archive)
	}
	if err == nil && (archive.Fingerprint == "" || strings.Trim(archive.Fingerprint, "0123456789ABCDEFabcdef") != "") {
		err = fmt.Errorf("%q is not a fingerprint", archive.Fingerprint)
	}
	if err != nil {
		return module.Failf(nil, "failed to fetch PPA information, error was: %v", err)
	}
	receive := []string{"--no-tty", "--keyserver", ppaKeyServer, "--recv-keys", archive.Fingerprint}
	if command, err := tool(call.Host, "apt-key", append([]string{"adv"}, receive...)...); err == nil {
		return mustRun(ctx, call.Host, command)
	}
	home, err := call.Host.Scratch()
	if err != nil {
		return err
	}
	if _, err := read(ctx, call.Host, "gpg", append([]string{"--homedir", home}, receive...)...); err != nil {
		return err
	}
	key, err := read(ctx, call.Host, "gpg", "--homedir", home, "--export", archive.Fingerprint)
	if err != nil {
		return err
	}
	path := pypath.Join("/etc/apt/trusted.gpg.d", fileStem(p.owner+"-"+p.name)+".gpg")
	return call.Host.WriteFile(path, strings.NewReader(key), host.WriteOptions{Prepare: func(temporary string) error {
		return call.Host.Chmod(temporary, 0o644)
	}})
}
