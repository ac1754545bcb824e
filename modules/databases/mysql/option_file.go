package mysql

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"goplay/internal/py/configparser"
	"goplay/internal/sdk/host"
)

var (
	directive = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*!.*$`) })
	// libraryValue is a value in quotes or without, and then perhaps a comment.
	libraryValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^#]*?)\s*(#.*)?$`)
	})

	optionEscapes   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	optionUnescapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\n`, "\n", `\r`, "\r", `\t`, "\t", `\s`, " ")
)

// readOptions gives the [client] group of an option file, which need not exist. PyMySQL takes a value as it stands,
// and the C library reads comments and escapes in it.
func readOptions(h host.Host, file string, likeLibrary bool) (map[string]string, error) {
	options := map[string]string{}
	content, err := h.ReadFile(file)
	if err != nil {
		return options, nil
	}
	text := directive().ReplaceAllString(strings.TrimPrefix(string(content), "\ufeff"), "")
	parsed, err := configparser.Syntax{AllowNoValue: true}.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	client := parsed.Section("client")
	if client == nil {
		return options, nil
	}
	for _, option := range client.Options {
		text := unquoted(option.Value)
		if parts := libraryValue().FindStringSubmatch(option.Value); likeLibrary && parts != nil {
			text = optionUnescapes.Replace(unquoted(parts[1]))
		}
		options[strings.ReplaceAll(option.Key, "_", "-")] = text
	}
	return options, nil
}

func unquoted(text string) string {
	if len(text) >= 2 && text[0] == text[len(text)-1] && (text[0] == '"' || text[0] == '\'') {
		return text[1 : len(text)-1]
	}
	return text
}

// passwordOptions is an option file that includes the others in order, and then sets the password.
func passwordOptions(included []string, password string) string {
	var text strings.Builder
	for _, file := range included {
		text.WriteString("!include " + file + "\n")
	}
	text.WriteString("[client]\npassword=\"" + optionEscapes.Replace(password) + "\"\n")
	return text.String()
}
