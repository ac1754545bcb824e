package sshconfig

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"goplay/internal/py/pwd"
	"goplay/internal/testkit/fuzzing"
)

// FuzzResolve holds any file to OpenSSH's rule that the command line wins.
func FuzzResolve(f *testing.F) {
	seeds := []string{
		"Host h* !other\nUser = \"a b\"\nPort 22\n", "Match final host host user me\nHostName %h.%%\n", "IdentityFile ~/%r\r\nProxyJump a,b\n",
		"Match !originalhost a,b localuser me all\nSendEnv A* -B\nSetEnv A='b c' # note\nCiphers ^aes128-ctr\nConnectTimeout 1m30s\n",
	}
	folder := f.TempDir()
	fuzzing.Run(f, seeds, func(t *testing.T, file string) {
		if strings.Contains(strings.ToLower(file), "include") {
			return // it would read this machine's files
		}
		if err := os.WriteFile(filepath.Join(folder, "ssh_config"), []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		reader := Reader{SystemFolder: folder, Account: &pwd.User{Name: "me", Home: folder}}
		config := reader.Resolve([]string{"-l", "given", "host"})
		if user := config.Expand("%r"); user != "given" {
			t.Errorf("%q made the user %q", file, user)
		}
	})
}
