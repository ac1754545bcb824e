package agent

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

// SharedPrefix begins the path of a folder in which one user offers copies of the agent to the host's others. Nobody
// runs those: another user copies one, and checks that copy against its checksum.
const SharedPrefix = "/var/tmp/goplay-shared-"

// share offers a program. Without the offer, another user is only sent it again.
func share(program string) {
	folder := SharedPrefix + strconv.Itoa(os.Getuid())
	_ = os.Mkdir(folder, 0o700) // it may be there already
	info, err := os.Lstat(folder)
	if err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() || os.Chmod(folder, 0o755) != nil {
		return
	}
	offered := filepath.Join(folder, filepath.Base(program))
	tidyCache(offered)
	content, err := os.ReadFile(program)
	if err != nil || os.WriteFile(offered, content, 0o644) != nil || os.Chmod(offered, 0o644) != nil {
		_ = os.Remove(offered) // a part of it would only take up room
	}
}
