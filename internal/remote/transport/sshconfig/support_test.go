package sshconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"goplay/internal/py/pwd"
)

func TestWhatIsHandedToOpenSSH(t *testing.T) {
	for _, test := range []struct{ file, args, want string }{
		{file: "Host *\nSendEnv LANG LC_*\nHashKnownHosts yes\nGSSAPIAuthentication yes\n"},
		{file: "Match final all\nCiphers aes256-gcm@openssh.com\nGSSAPIKexAlgorithms gss-curve25519-sha256-\nRequiredRSASize 2048\n"},
		{file: "Host other\nLocalForward 1 a:2\nMatch host other exec false\n"},
		{file: "IgnoreUnknown Fancy*\nFancyThing yes\n"},
		{args: "-C -o ControlMaster=auto -o ControlPersist=60s -o ForwardX11=no"},
		{file: "RemoteForward 1 a:2\n", want: "the option remoteforward"},
		{file: "Match exec true\n", want: "Match exec"},
		{file: "User \"open\n", want: "can't be read"},
		{args: "-o ForwardX11=yes", want: "the option forwardx11"},
		{args: "-o ConnectTimeout=1m", want: "the option connecttimeout"},
		{args: "-R 1:a:2", want: "the flag -R"},
		{args: "-p 70000", want: "the port"},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "ssh_config"), []byte(test.file), 0o600); err != nil {
			t.Fatal(err)
		}
		reader := Reader{SystemFolder: folder, Account: &pwd.User{Name: "me", Home: folder}}
		got := reader.Resolve(append(strings.Fields(test.args), "host")).Unsupported
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%q %q: got %q, want %q", test.file, test.args, got, test.want)
		}
	}
}
