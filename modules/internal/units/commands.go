package units

import (
	"context"
	"path"
	"slices"
	"strings"

	"goplay/internal/py/shlex"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/tool"
)

var (
	startingVerbs = []string{"start", "restart", "try-restart", "condrestart", "reload-or-restart", "try-reload-or-restart"}
	// plainOptions don't change which manager, or which units, a command is about.
	plainOptions = []string{"--", "-q", "--quiet", "--no-block", "--no-pager", "--no-ask-password", "--system"}
)

// ForgetStartsOf is ForgetStarts for the units that a user's command plainly starts.
func ForgetStartsOf(ctx context.Context, call *module.Call, argv []string) {
	names := startedByProgram(argv)
	if len(argv) == 3 && argv[1] == "-c" {
		names = startedByScript(argv[2])
	}
	if len(names) == 0 {
		return
	}
	systemctl, found := tool.Find(ctx, call, "systemctl")
	if !found {
		return
	}
	for _, unit := range show(systemctl, names) {
		ForgetStarts(systemctl, unit)
	}
}

func startedByScript(script string) (names []string) {
	endsCommand := func(r rune) bool { return strings.ContainsRune(";&|\n", r) }
	for command := range strings.FieldsFuncSeq(script, endsCommand) {
		if !strings.Contains(command, "start") { // every verb has it, and most scripts don't
			continue
		}
		argv, _ := shlex.SplitWithComments(command) // what can't be split is not plain
		names = append(names, startedByProgram(argv)...)
	}
	return names
}

func startedByProgram(argv []string) []string {
	if len(argv) < 3 {
		return nil
	}
	var verb string
	var names []string
	switch path.Base(argv[0]) {
	case "service":
		verb, names = argv[2], []string{argv[1]}
	case "systemctl":
		words := slices.DeleteFunc(slices.Clone(argv[1:]), func(word string) bool { return slices.Contains(plainOptions, word) })
		if len(words) == 0 || slices.ContainsFunc(words, isOption) {
			return nil
		}
		verb, names = words[0], words[1:]
	}
	if !slices.Contains(startingVerbs, verb) {
		return nil
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.ContainsAny(name, "$`<>") })
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }
