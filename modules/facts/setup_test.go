package facts

import (
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func gather(t testing.TB, h host.Host, args *value.Dict) *value.Dict {
	result := module.Execute(t.Context(), setupModule(), &module.Request{Args: args, NoSyslog: true}, h)
	if result.True("failed") {
		t.Fatal(result.Text("msg"))
	}
	return result
}

// deadMount has one mount, whose server never answers.
type deadMount struct {
	host.Host
	revived <-chan struct{}
}

func (d deadMount) ReadFile(name string) ([]byte, error) {
	if name == "/etc/mtab" {
		return []byte("server:/export /mnt nfs rw 0 0\n"), nil
	}
	return d.Host.ReadFile(name)
}

// LookPath hides getent, which might ask a name server.
func (deadMount) LookPath(string) (string, bool) { return "", false }

func (d deadMount) Statfs(string) (host.FileSystemUsage, error) {
	<-d.revived
	return host.FileSystemUsage{}, nil
}

func TestDeadMountIsLeftBehind(t *testing.T) {
	machine := host.Local(host.Options{})
	defer machine.Close()
	result := gather(t, deadMount{machine, t.Context().Done()}, value.DictOf("gather_subset", "!min,mounts", "gather_timeout", 1))
	mounts := value.Listed(result.Dict("ansible_facts").Value("ansible_mounts"))
	if len(mounts) != 1 {
		t.Fatalf("mounts are %s", value.Repr(value.ListOf(mounts)))
	}
	if mount := mounts[0].(*value.Dict); mount.Text("fstype") != "nfs" || mount.Has("size_total") || !mount.Has("note") || !result.Has("warnings") {
		t.Errorf("the mount is %s, with warnings %v", value.Repr(mount), result.Value("warnings"))
	}
}

// BenchmarkSetup forgets the interpreter each time, as a new agent would have.
func BenchmarkSetup(b *testing.B) {
	for b.Loop() {
		pythonBuilds.Clear()
		machine := host.Local(host.Options{})
		gather(b, machine, value.NewDict(0))
		machine.Close()
	}
}
