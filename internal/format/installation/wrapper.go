package installation

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// wrapper reads a shell script for the program that it hands over to. It understands assignments, `activate` and the
// usual ways to name a script's own folder. It passes over whatever is in a branch, a loop or a function.
type wrapper struct {
	*trail
	command string
}

func (t *trail) followWrapper(command, text string) (start, error) {
	w := wrapper{t, command}
	// One statement at a time, since pip's wrappers go on in Python.
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			break
		}
		words := w.read(statement)
		if len(words) == 0 || !contains(statement, isAllArguments) {
			continue
		}
		switch name := filepath.Base(words[0]); {
		case strings.HasPrefix(name, "goplay"):
			return start{}, errNotAnsible
		case name == "pyenv" && len(words) > 2 && words[1] == "exec":
			return t.followPyenv(words[2])
		case isPythonName(name):
			return t.startPython(words[0], words[1:])
		case strings.HasPrefix(strings.TrimPrefix(name, "."), "ansible"):
			return t.run(words[0])
		}
	}
	return start{}, errUnreadable
}

// read applies a statement's assignments, and returns the program that it runs with its arguments.
func (w wrapper) read(statement *syntax.Stmt) []string {
	switch command := statement.Cmd.(type) {
	case *syntax.DeclClause:
		w.assign(command.Args)
	case *syntax.BinaryCmd:
		words := w.read(command.X)
		if command.Op == syntax.AndStmt {
			return w.read(command.Y)
		}
		return words
	case *syntax.CallExpr:
		w.assign(command.Assigns)
		words := w.expand(command.Args)
		if len(words) > 1 && (words[0] == "." || words[0] == "source") && filepath.Base(words[1]) == "activate" {
			w.variables["PATH"] = filepath.Dir(words[1]) + string(filepath.ListSeparator) + w.getenv("PATH")
			return nil
		}
		return w.skipEnv(skipExec(words))
	}
	return nil
}

func skipExec(words []string) []string {
	switch {
	case len(words) > 2 && words[0] == "exec" && words[1] == "-a":
		return words[3:]
	case len(words) > 0 && words[0] == "exec":
		return words[1:]
	}
	return words
}

func (w wrapper) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		if assignment.Name != nil && assignment.Value != nil {
			w.variables[assignment.Name.Value] = w.expand([]*syntax.Word{assignment.Value})[0]
		}
	}
}

func (w wrapper) expand(words []*syntax.Word) []string {
	config := &expand.Config{Env: expand.FuncEnviron(w.parameter), CmdSubst: w.substitute}
	texts := make([]string, len(words))
	for i, word := range words {
		if contains(word, isProcess) {
			continue
		}
		texts[i], _ = expand.Literal(config, word) // what can't be expanded names no program
	}
	return texts
}

func contains(root syntax.Node, matches func(syntax.Node) bool) bool {
	found := false
	syntax.Walk(root, func(node syntax.Node) bool {
		found = found || matches(node)
		return !found
	})
	return found
}

// isProcess matches a <(…), which can't be expanded without running it.
func isProcess(node syntax.Node) bool {
	_, ok := node.(*syntax.ProcSubst)
	return ok
}

// isAllArguments matches $@ and $*, which tell the program that a wrapper is for from those that prepare for it.
func isAllArguments(node syntax.Node) bool {
	parameter, ok := node.(*syntax.ParamExp)
	return ok && parameter.Param != nil && (parameter.Param.Value == "@" || parameter.Param.Value == "*")
}

func (w wrapper) parameter(name string) string {
	if name == "0" || name == "BASH_SOURCE" {
		return w.command
	}
	return w.getenv(name)
}

// substitute answers a $(…) that only computes a path. Any other gives nothing.
func (w wrapper) substitute(out io.Writer, substitution *syntax.CmdSubst) error {
	if len(substitution.Stmts) == 0 {
		return nil
	}
	command := substitution.Stmts[0].Cmd
	if both, ok := command.(*syntax.BinaryCmd); ok { // cd FOLDER && pwd
		command = both.X.Cmd
	}
	call, ok := command.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	words := slices.DeleteFunc(w.expand(call.Args), func(word string) bool { return strings.HasPrefix(word, "-") })
	if len(words) != 2 {
		return nil
	}
	path := words[1]
	switch filepath.Base(words[0]) {
	case "cd":
		path = filepath.Clean(path)
	case "dirname":
		path = filepath.Dir(path)
	case "basename":
		path = filepath.Base(path)
	case "realpath", "readlink":
		path, _ = filepath.EvalSymlinks(path) // empty on failure, as theirs is
	default:
		return nil
	}
	_, err := io.WriteString(out, path)
	return err
}
