package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
)

// shownFolder is what the manual calls the work folder.
const shownFolder = "/srv/site"

var exitCodeLine = regexp.MustCompile(`(?m)^\[exit code (\d+)\]\n\z`)

// TestManualExamples makes a case of each page's blocks, and runs it.
func TestManualExamples(t *testing.T) {
	t.Parallel()
	params := scriptParams()
	params.Setup = setUpAsReader
	params.Cmds["shows"] = shows
	folder := t.TempDir()
	for _, p := range readManual(t) {
		name := strings.TrimSuffix(filepath.Base(p.path), ".md") + ".txtar"
		preparation, err := os.ReadFile(filepath.Join(projectRoot, "testdata", "manual", name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			t.Fatal(err)
		}
		archive, err := caseOfPage(p, preparation)
		if err != nil {
			t.Error(err)
			continue
		}
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
		params.Files = append(params.Files, path)
	}
	testscript.Run(t, params)
}

// setUpAsReader leaves out the settings that cases have for real Ansible's sake.
func setUpAsReader(env *testscript.Env) error {
	err := setUp(env)
	env.Vars = slices.DeleteFunc(env.Vars, func(variable string) bool { return strings.HasPrefix(variable, "ANSIBLE_") })
	return err
}

// pageCase is a case that is being made of a page.
type pageCase struct {
	*txtar.Archive
	// unused is the place of a file that no command has followed yet.
	unused string
}

func caseOfPage(p *manualPage, preparation []byte) (*txtar.Archive, error) {
	c := &pageCase{Archive: txtar.Parse(preparation)}
	c.Comment = slices.Clip(c.Comment) // the files follow it in the same array
	for _, b := range p.blocks {
		c.addLine("# %s", b.place)
		if err := c.addBlock(b); err != nil {
			return nil, fmt.Errorf("%s: %w", b.place, err)
		}
	}
	if c.unused != "" {
		return nil, fmt.Errorf("%s: no example runs after this file is written", c.unused)
	}
	return c.Archive, nil
}

func (c *pageCase) addBlock(b block) error {
	kind, name, _ := strings.Cut(b.mark, "=")
	switch {
	case strings.HasPrefix(b.mark, "not-run: "):
	case kind == "file" && name != "":
		c.addLine("mkdir %s", filepath.Dir(name))
		c.addLine("cp %s %s", c.addFile(b.text), name)
		c.unused = b.place
	case kind == "matches" && name != "":
		c.addLine("shows %s %s", name, c.addFile("…\n"+b.text+"…\n"))
	case b.mark == "run" && b.language == "sh":
		c.addLine("exec sh -ex %s", c.addFile(b.text))
		c.unused = ""
	case b.mark == "run" && b.language == "console":
		c.unused = ""
		return c.addSession(b.text)
	default:
		return errors.New(`the block needs a mark: "sh run", "console run", "LANGUAGE file=NAME" or "LANGUAGE not-run: REASON"`)
	}
	return nil
}

// addSession adds each command of a transcript, with what it must print and its exit code.
func (c *pageCase) addSession(transcript string) error {
	transcript, startsWell := strings.CutPrefix(transcript, "$ ")
	if !startsWell {
		return errors.New(`a console block must begin with "$ "`)
	}
	for step := range strings.SplitSeq(strings.TrimSuffix(transcript, "\n"), "\n$ ") {
		command, output, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", "")+"\n", "\n")
		code := "0"
		if found := exitCodeLine.FindStringSubmatch(output); found != nil {
			code, output = found[1], strings.TrimSuffix(output, found[0])
		}
		c.addLine("exits %s sh %s", code, c.addFile("exec 2>&1\n"+command+"\n"))
		c.addLine("shows stdout %s", c.addFile(output))
	}
	return nil
}

func (c *pageCase) addLine(format string, args ...any) {
	c.Comment = fmt.Appendf(c.Comment, format+"\n", args...)
}

// addFile keeps text in a folder that no example looks at, and gives its path.
func (c *pageCase) addFile(content string) string {
	name := fmt.Sprintf(".examples/%d", len(c.Files))
	c.Files = append(c.Files, txtar.File{Name: name, Data: []byte(content)})
	return name
}

// shows is `shows FILE SHOWN`: cmp, for the way in which the manual shows output.
func shows(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: shows FILE SHOWN")
	}
	printed := strings.ReplaceAll(ts.ReadFile(args[0]), ts.Getenv("WORK"), shownFolder)
	if shown := ts.ReadFile(args[1]); !isShownAs(printed, shown) {
		ts.Fatalf("the manual shows:\n%s\nbut it is:\n%s", shown, printed)
	}
}

// isShownAs lets … stand for any text, or alone for any lines. Spaces at the end of a line don't count.
func isShownAs(printed, shown string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line = strings.TrimRight(line, " \n"); line == "…" {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + ` *\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(printed)
}

func TestManualOutputIsCompared(t *testing.T) {
	for _, c := range []struct {
		printed, shown string
		want           bool
	}{
		{"a  \nb\n", "a\nb\n", true},
		{"a\nb\nc\n", "…\nb\n…\n", true},
		{"took 3 s\n", "took … s\n", true},
		{"took 3\n4 s\n", "took … s\n", false},
		{"a\nb\n", "a\n", false},
		{"a\nb\n", "b\n", false},
		{"ab\n", "…\nb\n", false},
		{"ab\n", "a.\n", false},
		{"a\n", "", false},
	} {
		if got := isShownAs(c.printed, c.shown); got != c.want {
			t.Errorf("%q shown as %q: %t, want %t", c.printed, c.shown, got, c.want)
		}
	}
}

func TestManualBlocksNeedMarks(t *testing.T) {
	for _, source := range []string{
		"```sh\nfalse\n```\n",
		"```\nfalse\n```\n",
		"    false\n",
		"```sh not-run:\nfalse\n```\n",
		"```yaml run\n- hosts: all\n```\n",
		"```console run\nfalse\n```\n",
		"```yaml file=site.yml\n- hosts: all\n```\n",
	} {
		if _, err := caseOfPage(parsePage("page.md", []byte(source)), nil); err == nil {
			t.Errorf("%q was accepted, though nothing would check it", source)
		}
	}
}
