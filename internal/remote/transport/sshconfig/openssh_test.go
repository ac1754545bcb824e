//go:build e2e

package sshconfig

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const sample = `# A comment
Include FOLDER/conf.d/*
Host web? !web9 "db"
	HostName=%h.Example.ORG  # another
	Port 2200
	IdentityFile "/keys/with space"
Host web9
	Include FOLDER/nine
	User late
Match host *.example.org !user root
	ProxyJump jump@bastion:2022
Match originalhost win,WEB2
	User DOMAIN\name
	ProxyCommand nc -X 5 %h %p # not a comment
Match final host db.example.org
	ConnectTimeout 7
Host [x]
	Port 9
Host *
	IdentityFile /keys/general
	ChallengeResponseAuthentication = no
	ConnectionAttempts 3
`

// The real client is the specification: `ssh -G` prints what it made of the same arguments.
func TestHostsResolveAsOpenSSHResolvesThem(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{
		"config":         strings.ReplaceAll(sample, "FOLDER", folder),
		"conf.d/10":      "Host web1\r\n  User first\r\n  Port 1\r\n",
		"conf.d/.hidden": "Port 666\n",
		"nine":           "HostKeyAlias nine\nHost other\nPort 4\n",
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("can't write", path)
		}
	}
	for _, line := range []string{
		"web1", "web2", "WEB3", "web9", "db", "win", "other", "x", "[x]", "root@db", "-l app db", "-4ACp 5 -oUser=o web1",
		"-o Port=6 -o Port=7 -o HostName=fe80::1%%ETH db", "-o ProxyCommand=none -l app web3", "-J a,b -o IdentityFile=/keys/own web2",
	} {
		args := append([]string{"-F", filepath.Join(folder, "config")}, strings.Fields(line)...)
		printed, err := exec.Command("ssh", append([]string{"-G"}, args...)...).Output()
		if err != nil {
			t.Fatalf("ssh -G %s: %v", line, err)
		}
		want := map[string][]string{}
		for text := range strings.Lines(string(printed)) {
			name, setting, _ := strings.Cut(strings.TrimSpace(text), " ")
			if setting != "none" {
				want[name] = append(want[name], setting)
			}
		}
		c := new(Reader).Resolve(args)
		got := map[string][]string{"hostname": {c.HostName}, "user": {c.User}, "port": {c.Port}}
		for _, name := range []string{"identityfile", "proxyjump", "proxycommand", "hostkeyalias", "connecttimeout", "connectionattempts", "kbdinteractiveauthentication"} {
			got[name] = slices.DeleteFunc(slices.Clone(c.List(name)), func(setting string) bool { return setting == "none" })
		}
		for name := range got {
			if !slices.Equal(got[name], want[name]) || c.Unsupported != "" {
				t.Errorf("%s: %s is %q, and %q for OpenSSH (unsupported: %q)", line, name, got[name], want[name], c.Unsupported)
			}
		}
	}
}
