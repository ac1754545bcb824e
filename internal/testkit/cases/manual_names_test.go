package cases

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// foreignNames are those in the manual that goplay doesn't spell out itself.
var foreignNames = []string{
	"--password", "log_input", "log_subcmds", "network_cli", // other programs'
	"ANSIBLE_GALAXY_SERVER_NAME_KEY", "ftp_proxy", "with_nested", "with_together", // put together from parts
	"--ask-vault-pass", // an alias, which the help leaves out
	"GOPLAY_URL",       // an example's own
}

var (
	flagPattern = regexp.MustCompile(`(?:^|[\s,])(--[a-z][\w-]*|-[a-zA-Z]\b)`)
	// settingPattern is the shape of a setting, a variable, a keyword or a parameter.
	settingPattern    = regexp.MustCompile(`\b[a-zA-Z][a-zA-Z0-9]*(_[a-zA-Z0-9]+)+\b`)
	loneNamePattern   = regexp.MustCompile(`^\$?(\w+)($|: | ?=)`)
	subcommandPattern = regexp.MustCompile(`(?m)^  ([a-z_]+) +[A-Z]`)
	// commandPattern finds goplay's words in a line of shell, up to where another command or a comment may begin.
	commandPattern = regexp.MustCompile(`(?:^|[\s/])(goplay|ansible-playbook) ([^|;&#\n]*)`)
	makePattern    = regexp.MustCompile(`(?m)^(?:\$ )?make ([a-z][a-z0-9-]*)`)
	targetPattern  = regexp.MustCompile(`(?m)^([a-z][a-z0-9-]*):`)
)

func TestManualFlags(t *testing.T) {
	t.Parallel()
	commands := flagsByCommand(t)
	anyFlag := slices.Concat(slices.Collect(maps.Values(commands))...)
	check := func(place, words string, known []string) {
		for _, flag := range submatches(flagPattern, words) {
			if !slices.Contains(known, flag) && !slices.Contains(foreignNames, flag) {
				t.Errorf("%s: there is no flag %s for %q", place, flag, words)
			}
		}
	}
	for _, p := range readManual(t) {
		for _, span := range p.spans {
			if command := commandOf(span.text, commands); command != "" {
				check(span.place, span.text, commands[command])
			} else if strings.HasPrefix(span.text, "--") && p.isForUsers() {
				check(span.place, span.text, anyFlag)
			}
		}
		for _, code := range p.code() {
			for _, found := range commandPattern.FindAllStringSubmatch(strings.ReplaceAll(code.text, "\\\n", ""), -1) {
				words := found[2]
				if found[1] == "ansible-playbook" {
					words = "run " + words
				}
				check(code.place, words, commands[commandOf(words, commands)])
			}
		}
	}
}

// flagsByCommand reads the help of goplay, under "", and of each of its commands, such as "vault view".
func flagsByCommand(t *testing.T) map[string][]string {
	commands := map[string][]string{}
	for pending := []string{""}; len(pending) > 0; pending = pending[1:] {
		command := pending[0]
		help := askGoplay(t, command+" --help")
		head, flags, _ := strings.Cut(help, "Flags:\n")
		commands[command] = submatches(flagPattern, flags)
		_, list, _ := strings.Cut(head, "Available Commands:\n")
		for _, verb := range submatches(subcommandPattern, list) {
			pending = append(pending, strings.TrimSpace(command+" "+verb))
		}
	}
	return commands
}

// commandOf gives the longest command that the words begin with.
func commandOf(words string, commands map[string][]string) (command string) {
	for word := range strings.FieldsSeq(words) {
		longer := strings.TrimSpace(command + " " + word)
		if commands[longer] == nil {
			break
		}
		command = longer
	}
	return command
}

// TestManualSettings looks for each name among goplay's settings, and else in the texts of its program.
func TestManualSettings(t *testing.T) {
	t.Parallel()
	known := map[string]bool{}
	for _, text := range append(programTexts(t), askGoplay(t, "config list --native-only -t all"), makefiles(t)) {
		for _, name := range settingPattern.FindAllString(text, -1) {
			known[name] = true
		}
	}
	for _, p := range readManual(t) {
		if !p.isForUsers() || p.path == "docs/modules.md" { // which is made from the program
			continue
		}
		for _, code := range p.code() {
			for _, name := range settingsIn(code.text) {
				if !known[name] && !slices.Contains(foreignNames, name) {
					t.Errorf("%s: goplay has no setting, variable or parameter %s", code.place, name)
				}
			}
		}
	}
}

// settingsIn passes over an example's own variables: a name counts if it stands alone, or has Ansible's or goplay's prefix.
func settingsIn(code string) (names []string) {
	lone := submatches(loneNamePattern, code)
	for _, name := range settingPattern.FindAllString(code, -1) {
		prefix, _, _ := strings.Cut(strings.ToLower(name), "_")
		if slices.Contains(lone, name) || prefix == "ansible" || prefix == "goplay" {
			names = append(names, name)
		}
	}
	return names
}

// programTexts gives the string constants of goplay's Go code, and its Python and shell scripts.
func programTexts(t *testing.T) (texts []string) {
	collect := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == "testkit" {
			return fs.SkipDir
		}
		isGo := filepath.Ext(path) == ".go" && !strings.HasSuffix(path, "_test.go")
		if !isGo && filepath.Ext(path) != ".py" && filepath.Ext(path) != ".sh" {
			return nil
		}
		source, err := os.ReadFile(path)
		if isGo {
			texts = append(texts, stringConstants(source)...)
		} else {
			texts = append(texts, string(source))
		}
		return err
	}
	for _, folder := range []string{"cmd", "engine", "internal", "inventory", "modules", "packaging", "scripts", "templating"} {
		if err := filepath.WalkDir(filepath.Join(projectRoot, folder), collect); err != nil {
			t.Fatal(err)
		}
	}
	return texts
}

func stringConstants(source []byte) (texts []string) {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for {
		switch _, kind, text := tokens.Scan(); kind {
		case token.EOF:
			return texts
		case token.STRING:
			texts = append(texts, text)
		}
	}
}

func TestManualMakeTargets(t *testing.T) {
	targets := submatches(targetPattern, makefiles(t))
	for _, p := range readManual(t) {
		for _, code := range p.code() {
			for _, target := range submatches(makePattern, code.text) {
				if !slices.Contains(targets, target) {
					t.Errorf("%s: make has no target %s", code.place, target)
				}
			}
		}
	}
}

func makefiles(t *testing.T) string {
	paths, _ := filepath.Glob(filepath.Join(projectRoot, "*.mk")) // the pattern is well formed
	var joined strings.Builder
	for _, path := range append(paths, filepath.Join(projectRoot, "Makefile")) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		joined.Write(content)
	}
	return joined.String()
}

// isForUsers is false for the pages that also name the tests' own flags and variables.
func (p *manualPage) isForUsers() bool {
	return p.path != "docs/testing.md" && p.path != "docs/architecture.md"
}

// code gives the page's code spans and blocks.
func (p *manualPage) code() []excerpt {
	all := slices.Clone(p.spans)
	for _, b := range p.blocks {
		all = append(all, b.excerpt)
	}
	return all
}

func askGoplay(t *testing.T, words string) string {
	command := exec.Command(filepath.Join(tested.folders[0], "goplay"), strings.Fields(words)...)
	command.Dir, command.Env = t.TempDir(), []string{"HOME=" + t.TempDir()}
	out, err := command.Output()
	if err != nil {
		t.Fatalf("goplay %s: %v", words, err)
	}
	return string(out)
}

// submatches gives the first group of each match.
func submatches(pattern *regexp.Regexp, text string) (groups []string) {
	for _, found := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, found[1])
	}
	return groups
}
