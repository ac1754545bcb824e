package facts

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/modules/internal/osinfo"
)

// pythonBuild is what the facts tell about one interpreter.
type pythonBuild struct {
	text                        string // 3.13.0rc1
	major, minor, micro, serial int
	level, implementation       string
}

// pythonIdentity changes whenever the interpreter is replaced.
type pythonIdentity struct {
	device, inode uint64
	changed       int64
}

// pythonBuilds maps a pythonIdentity to a func() *pythonBuild, for as long as the agent lives.
var pythonBuilds sync.Map

var pythonVersion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d)\.(\d+)\.(\d+)(?:(a|b|rc)(\d+))?\+?$`)
})

func pythonFacts(s *survey) *value.Dict {
	build := s.python()
	if build == nil {
		return nil
	}
	interpreter, _ := s.interpreter()
	return value.DictOf("python", value.DictOf(
		"version", value.DictOf("major", build.major, "minor", build.minor, "micro", build.micro,
			"releaselevel", build.level, "serial", build.serial),
		"version_info", value.NewList(build.major, build.minor, build.micro, build.level, build.serial),
		"executable", interpreter, "has_sslcontext", true, "type", build.implementation))
}

// findInterpreter returns the Python that Ansible would run modules with, or "".
func (s *survey) findInterpreter() (file string, discovered bool) {
	command, discovered := osinfo.Python(s.call)
	if command != nil {
		file, _ = s.Host.LookPath(command[len(command)-1])
	}
	return file, discovered
}

func (s *survey) python() *pythonBuild {
	interpreter, _ := s.interpreter()
	info, err := s.Host.Stat(interpreter)
	if err != nil {
		return nil
	}
	build, _ := pythonBuilds.LoadOrStore(pythonIdentity{info.Device, info.Inode, info.Changed.UnixNano()},
		sync.OnceValue(func() *pythonBuild {
			if version := s.compiledInVersion(pypath.Real(s.Host, interpreter)); version != "" {
				return parsePythonVersion(version, "cpython")
			}
			out, _ := s.output(interpreter, "-E", "-c",
				"import platform as p; print(p.python_version() + ' ' + p.python_implementation().lower())")
			version, implementation, _ := strings.Cut(strings.TrimSpace(out), " ")
			return parsePythonVersion(version, implementation)
		}))
	return build.(func() *pythonBuild)()
}

func parsePythonVersion(text, implementation string) *pythonBuild {
	parts := pythonVersion().FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	level := map[string]string{"": "final", "a": "alpha", "b": "beta", "rc": "candidate"}[parts[4]]
	return &pythonBuild{text, number(parts[1]), number(parts[2]), number(parts[3]), number(parts[5]), level, implementation}
}

// compiledInVersion finds CPython's version among the constants of its program or its library. Starting it would
// cost more than all the other facts together.
func (s *survey) compiledInVersion(program string) string {
	_, abi, _ := strings.Cut(path.Base(program), "python")
	series := strings.TrimRight(abi, "dmt")
	if !strings.Contains(series, ".") {
		return ""
	}
	if version := s.versionConstant(program, series); version != "" {
		return version
	}
	for _, dir := range []string{"lib64", "lib"} {
		for _, name := range []string{abi, series + "m"} {
			library := path.Join(program, "../..", dir, "libpython"+name+".so.1.0")
			if version := s.versionConstant(library, series); version != "" {
				return version
			}
		}
	}
	return ""
}

// versionConstant returns the one C string in the file that is a version of the series, or "".
func (s *survey) versionConstant(name, series string) string {
	file, err := s.Host.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	const window, longest = 64 << 10, 16
	buffer, found := make([]byte, window+longest), ""
	for offset := int64(0); err == nil; offset += window {
		var n int
		n, err = file.ReadAt(buffer, offset)
		for rest := buffer[:n]; ; {
			// The leading NUL is checked apart, because searching for so common a byte is slow.
			at := bytes.Index(rest, []byte(series+"."))
			if at < 0 {
				break
			}
			text, _, ended := bytes.Cut(rest[at:], []byte{0})
			if at > 0 && rest[at-1] == 0 && ended && pythonVersion().Match(text) {
				if found != "" && found != string(text) {
					return ""
				}
				found = string(text)
			}
			rest = rest[at+1:]
		}
	}
	if !errors.Is(err, io.EOF) {
		return ""
	}
	return found
}
