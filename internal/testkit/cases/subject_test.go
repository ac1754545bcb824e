package cases

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"goplay/internal/base/dialect"
)

// subject is the program under test.
type subject struct {
	// folders hold ansible-playbook and its siblings: one for goplay, one for each release of real Ansible.
	folders []string
	// installation is what a host needs to see, to run the programs of the first folder.
	installation []string
	// releases gives each folder's version. It is nil for goplay.
	releases []func() (dialect.Version, error)
}

func (s *subject) isAnsible() bool { return s.releases != nil }

func chooseSubject(scratch string) (*subject, error) {
	if references := os.Getenv("GOPLAY_TEST_ANSIBLE"); references != "" {
		s := &subject{folders: filepath.SplitList(references)}
		s.installation = []string{filepath.Dir(s.folders[0])}
		// Installations may share their collections through a link.
		links, _ := filepath.Glob(filepath.Join(s.installation[0], "lib/python*/site-packages/ansible_collections"))
		for _, link := range links {
			if target, err := os.Readlink(link); err == nil && filepath.IsAbs(target) && !slices.Contains(s.installation, target) {
				s.installation = append(s.installation, target)
			}
		}
		for _, folder := range s.folders {
			s.releases = append(s.releases, sync.OnceValues(func() (dialect.Version, error) { return releaseIn(folder) }))
		}
		_, err := os.Stat(filepath.Join(s.folders[0], "ansible-playbook"))
		return s, err
	}
	binary := os.Getenv("GOPLAY")
	if binary == "" {
		binary = filepath.Join(scratch, "built")
		build := exec.Command("go", "build", "-o", binary, "goplay/cmd/goplay")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := build.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building goplay: %w\n%s", err, out)
		}
	}
	// Cases that become another user run these too.
	if err := os.Chmod(scratch, 0o755); err != nil {
		return nil, err
	}
	for _, name := range []string{
		"goplay", "ansible", "ansible-playbook", "ansible-inventory", "ansible-vault", "ansible-galaxy", "ansible-config", "ansible-doc", "ansible-pull",
	} {
		if err := os.Symlink(binary, filepath.Join(scratch, name)); err != nil {
			return nil, err
		}
	}
	return &subject{folders: []string{scratch}, installation: []string{scratch, binary}}, nil
}

func releaseIn(folder string) (dialect.Version, error) {
	out, err := exec.Command(filepath.Join(folder, "ansible-playbook"), "--version").Output()
	if err != nil {
		return dialect.Version{}, fmt.Errorf("asking %s for its version: %w", folder, err)
	}
	return parseRelease(string(regexp.MustCompile(`\d+\.\d+`).Find(out)))
}

func parseRelease(text string) (dialect.Version, error) {
	d, err := dialect.Parse(text)
	if err != nil {
		return dialect.Version{}, err
	}
	return d.Version, nil
}

// condition answers [goplay], [ansible], [root] and [since:X.Y].
func (s *subject) condition(name string) (bool, error) {
	switch name {
	case "goplay":
		return !s.isAnsible(), nil
	case "ansible":
		return s.isAnsible(), nil
	case "root":
		return os.Geteuid() == 0, nil
	}
	text, ok := strings.CutPrefix(name, "since:")
	if !ok {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	since, err := parseRelease(text)
	if err != nil {
		return false, err
	}
	current, err := parseRelease(dialect.Default)
	if s.isAnsible() {
		current, err = s.releases[0]()
	}
	return current.Minor >= since.Minor, err
}

// switchRelease is `release X.Y`: the rest of the script runs against that release, or goplay's dialect of it.
func (s *subject) switchRelease(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: release X.Y")
	}
	wanted, err := parseRelease(args[0])
	ts.Check(err)
	if !s.isAnsible() {
		ts.Setenv("GOPLAY_ANSIBLE_VERSION", args[0])
		return
	}
	for i, release := range s.releases {
		found, err := release()
		ts.Check(err)
		if found.Minor == wanted.Minor {
			ts.Setenv("PATH", s.folders[i]+string(filepath.ListSeparator)+ts.Getenv("PATH"))
			return
		}
	}
	ts.Value(testKey{}).(testscript.T).Skip("ANSIBLE names no release " + args[0])
}

// testKey finds a script's testscript.T.
type testKey struct{}
