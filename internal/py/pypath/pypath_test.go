package pypath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"goplay/internal/py/pwd"
	"goplay/internal/testkit/pyrecord"
)

func TestOnePath(t *testing.T) {
	pyrecord.Comparison{
		Python: `
import ntpath as nt, os.path as p
def answer(n):
    return [p.basename(n), p.dirname(n), *p.splitext(n), p.normpath(n), nt.basename(n), nt.dirname(n), *nt.splitdrive(n)]`,
		Go: func(args ...string) (any, error) {
			name := args[0]
			root, extension := SplitExt(name)
			drive, rest := WindowsSplitDrive(name)
			return []string{Base(name), Dir(name), root, extension, Normalize(name), WindowsBase(name), WindowsDir(name), drive, rest}, nil
		},
		Calls: pyrecord.Product([]string{
			"", "/", "//", "///", "//a/b/c", "///a", "a", "a/", "a//b//", "/../a", "../a/../..", "./.", ".rc", "..a.b", "a.", "a.tar.gz",
			"a.b/c", "a.b/", "é/ü.ñ", `C:`, `C:a`, `C:\`, `C:\a\\b.txt`, `\\host\share\a`, `\\host`, `\\?\UNC\host\share\a`, `\a/b`,
		}),
	}.Check(t)
}

func TestTwoPaths(t *testing.T) {
	paths := []string{"", "/", "/a", "/a/b/", "/a//b/./c", "/ab", "//a", "/a/../d", "a", "a/b"}
	functions := map[string]func(a, b string) (string, error){
		"join":       func(a, b string) (string, error) { return Join(a, b), nil },
		"commonpath": func(a, b string) (string, error) { return Common([]string{a, b}) },
		"relpath":    Rel,
	}
	pyrecord.Comparison{
		Python: `
import os.path
def answer(function, a, b):
    return os.path.commonpath([a, b]) if function == "commonpath" else getattr(os.path, function)(a, b)`,
		Go: func(args ...string) (any, error) { return functions[args[0]](args[1], args[2]) },
		Calls: slices.Concat(
			pyrecord.Product([]string{"join", "commonpath"}, paths, paths),
			pyrecord.Product([]string{"relpath"}, paths[:8], paths[1:8]),
		),
		SameWording: true,
	}.Check(t)
}

// machine has one user, who is also the current one.
type machine []string

func (m machine) Environ() []string { return m }

func (machine) User(nameOrID string) (*pwd.User, error) {
	if nameOrID == "ann" || strings.Trim(nameOrID, "0123456789") == "" {
		return &pwd.User{Name: "ann", Home: "/home/ann/"}, nil
	}
	return nil, nil
}

func TestExpand(t *testing.T) {
	pyrecord.Comparison{
		Python: `
import os, pwd, types
ann = types.SimpleNamespace(pw_dir="/home/ann/")
pwd.getpwnam = {"ann": ann}.__getitem__
pwd.getpwuid = lambda uid: ann
def answer(variables, name):
    os.environ.clear()
    os.environ.update(entry.split("=", 1) for entry in variables.split())
    return os.path.expanduser(os.path.expandvars(name))`,
		Go: func(args ...string) (any, error) { return Expand(machine(strings.Fields(args[0])), args[1]), nil },
		Calls: slices.Concat(
			pyrecord.Product([]string{"", "HOME=", "HOME=/", "HOME=/h//"}, []string{"~", "~/", "~/a/../b", "~ann", "~ann/a", "~bob/a", "~0", "a/~"}),
			pyrecord.Product([]string{"A=x=y E= T=~ann R=$A A.B=dot 1=one"}, []string{
				"$A", "${A}b", "$Ab", "$A.B", "${A.B}", "$E/a", "$NO/${NO}", "$", "$$A", "${}", "${A", "${NO$A}", "$T/a", "$R", "$1", "$Aé", `\$A`, "${A=x}",
			}),
		),
	}.Check(t)
}

// tree is what each test of files finds in its folder: NAME/ is a folder, and NAME>TARGET a link.
const tree = `a/ a/b/ a/b/f.txt a/.hidden a/g.txt a/[x] a/\y c/ c/f.txt deep>a/b up>deep/.. broken>gone/x self>self l1>l2 l2>l3 l3>l1`

const pythonTree = `
import glob, os, tempfile
folder = tempfile.TemporaryDirectory()
os.chdir(folder.name)
for entry in r"` + tree + `".split():
    name, _, target = entry.partition(">")
    if target: os.symlink(target, name)
    elif name.endswith("/"): os.mkdir(name)
    else: open(name, "w").close()
`

func makeTree(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	for entry := range strings.FieldsSeq(tree) {
		name, target, isLink := strings.Cut(root+"/"+entry, ">")
		switch {
		case err != nil:
		case isLink:
			err = os.Symlink(target, name)
		case strings.HasSuffix(name, "/"):
			err = os.Mkdir(name, 0o755)
		default:
			err = os.WriteFile(name, nil, 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root + "/"
}

func TestReal(t *testing.T) {
	root := makeTree(t)
	pyrecord.Comparison{
		Python: pythonTree + "def answer(name): return os.path.relpath(os.path.realpath(name))",
		Go:     func(args ...string) (any, error) { return Rel(Real(Local, root+args[0]), root) },
		Calls: pyrecord.Product([]string{
			"", "a/", "deep", "deep/../g.txt", "up/b", "broken/y", "gone/../deep", "self", "self/a", "l1", "l2/x", "deep/../../deep",
		}),
	}.Check(t)
}

func TestGlob(t *testing.T) {
	root := makeTree(t)
	pyrecord.Comparison{
		Python: pythonTree + `def answer(pattern): return " ".join(sorted(glob.glob(pattern)))`,
		Go: func(args ...string) (any, error) {
			found := Glob(Local, root+args[0])
			slices.Sort(found)
			return strings.ReplaceAll(strings.Join(found, " "), root, ""), nil
		},
		Calls: pyrecord.Product([]string{
			"*", "*/", "*/f.txt", "*/*.txt", "**/*.txt", "a/*", "a/.*", "a/?hidden", "a/[[]x]", "a/[x]", "a/[!g]*", "a/[^g]*", `a/\*`, "a/[",
			"a//*.txt", "a/g.txt/*", "broken", "gone", "gone/*", "l[1-2]", "l[3-1]", "deep/../*.txt", "a/[]g].txt",
		}),
	}.Check(t)
}

func TestAbsIgnoresALinkInPWD(t *testing.T) {
	root := makeTree(t)
	t.Chdir(root + "deep")
	if got := Abs("../x"); got != root+"a/x" {
		t.Errorf("got %s", got)
	}
}
