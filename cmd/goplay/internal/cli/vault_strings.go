package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"goplay/internal/format/input"
	"goplay/internal/format/vault"
)

// stringFlags belong to encrypt_string.
type stringFlags struct {
	names             []string
	stdinName         string
	askText, showText bool
}

func (f *stringFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.names, "name", "n", nil, "the `variable` that holds each text, in order (repeatable)")
	flags.StringVar(&f.stdinName, "stdin-name", "", "the `variable` that holds the text from standard input")
	flags.BoolVarP(&f.askText, "prompt", "p", false, "ask for the text")
	flags.BoolVar(&f.showText, "show-input", false, "show the text as it is typed")
}

type namedText struct{ name, text, origin string }

func (t *vaultTool) encryptStrings(args []string) error {
	fromStdin := slices.Contains(args, "-") || t.stdinName != "" || len(args) == 0 && !t.askText
	if fromStdin && t.askText {
		return optionsErrorf("The --prompt option is not supported if also reading input from stdin")
	}
	secret, err := t.sealingSecret()
	if err != nil {
		return err
	}
	texts, err := t.gatherTexts(slices.DeleteFunc(args, func(arg string) bool { return arg == "-" }), fromStdin)
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, each := range texts {
		if each.text == "" {
			return optionsErrorf("The plaintext provided from %s was empty, not encrypting", each.origin)
		}
		sealed, err := t.seal([]byte(each.text), secret)
		if err != nil {
			return err
		}
		if each.name != "" {
			out.WriteString(each.name + ": ")
		}
		out.WriteString("!vault |\n")
		for line := range strings.Lines(string(sealed)) {
			out.WriteString("          " + line)
		}
	}
	if isTerminal(os.Stdout) {
		t.note("Encryption successful")
	}
	return t.write(vault.Rewrite{Path: cmp.Or(t.output, "-"), Content: []byte(out.String())})
}

func (t *vaultTool) gatherTexts(args []string, fromStdin bool) (texts []namedText, err error) {
	names := t.names
	nextName := func() (name string) {
		if len(names) > 0 {
			name, names = names[0], names[1:]
		}
		return name
	}
	for _, arg := range args {
		texts = append(texts, namedText{nextName(), arg, "the command line args"})
	}
	first := namedText{name: cmp.Or(t.stdinName, nextName())}
	switch {
	case t.askText:
		err = t.askForText(&first)
	case fromStdin:
		if isTerminal(os.Stdin) {
			t.note("Reading plaintext input from stdin. (ctrl-d to end input, twice if your content does not already have a newline)")
		}
		var content []byte
		content, err = input.Read(os.Stdin)
		first.text, first.origin = string(content), "stdin"
	default:
		return texts, nil
	}
	return append([]namedText{first}, texts...), err
}

func (t *vaultTool) askForText(asked *namedText) (err error) {
	t.console.Flush()
	if asked.origin = "the prompt"; asked.name == "" {
		if asked.name, err = ask(t.ctx, os.Stdin, os.Stderr, "Variable name (enter for no name): ", true); err != nil {
			return err
		}
	}
	if t.showText {
		asked.text, err = ask(t.ctx, os.Stdin, os.Stderr, "String to encrypt: ", true)
	} else {
		asked.text, err = askSecret(t.ctx, "String to encrypt (hidden): ")
	}
	if err != nil {
		return fmt.Errorf("no text to encrypt: %w", err)
	}
	return nil
}
