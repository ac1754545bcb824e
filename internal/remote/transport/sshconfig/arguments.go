package sshconfig

import (
	"os"
	"strings"
)

// switchOption gives the option line that a flag without a value stands for.
func switchOption(flag byte) (line string, known bool) {
	switch flag {
	case '4':
		return "AddressFamily inet", true
	case '6':
		return "AddressFamily inet6", true
	case 'A':
		return "ForwardAgent yes", true
	case 'a':
		return "ForwardAgent no", true
	case 'x':
		return "ForwardX11 no", true
	}
	return "", strings.IndexByte("CkqTtv", flag) >= 0 // these change nothing that a task could see
}

func valueOption(flag byte) string {
	switch flag {
	case 'b':
		return "bindaddress"
	case 'c':
		return "ciphers"
	case 'i':
		return "identityfile"
	case 'J':
		return "proxyjump"
	case 'l':
		return "user"
	case 'm':
		return "macs"
	case 'p':
		return "port"
	case 'S':
		return "controlpath"
	}
	return ""
}

func (c *Config) applyArguments(args []string) {
	for flagsEnded := false; len(args) > 0; {
		word := args[0]
		args = args[1:]
		switch {
		case word == "--" && !flagsEnded:
			flagsEnded = true
		case len(word) > 1 && word[0] == '-' && !flagsEnded:
			args = c.applyFlags(word[1:], args)
		case c.Alias == "":
			c.applyDestination(word)
		default:
			c.refuse("the argument %q", word)
		}
	}
	if c.Alias == "" {
		c.refuse("there is no destination")
	}
}

func (c *Config) applyDestination(word string) {
	if strings.HasPrefix(word, "ssh://") {
		c.refuse("the destination is a URI")
	}
	if at := strings.LastIndexByte(word, '@'); at >= 0 {
		c.set("user", []string{word[:at]})
		word = word[at+1:]
	}
	c.Alias = word
}

// applyFlags reads one word of flags, and returns the arguments that it did not use up.
func (c *Config) applyFlags(flags string, rest []string) []string {
	for i := range len(flags) {
		flag := flags[i]
		if line, known := switchOption(flag); known {
			c.applyOption(line)
			continue
		}
		text := flags[i+1:]
		if text == "" && len(rest) > 0 && strings.IndexByte("BbcDEeFIiJLlmOoPpQRSWw", flag) >= 0 {
			text, rest = rest[0], rest[1:]
		}
		switch {
		case flag == 'o' && text != "":
			c.applyOption(text)
		case flag == 'F' && text != "":
			c.File = text
		case flag == 'i' && text != "" && !c.exists(text): // ssh only warns, and so its default keys still apply
		case valueOption(flag) != "" && text != "":
			c.set(valueOption(flag), []string{text})
		default:
			c.refuse("the flag -%c", flag)
		}
		break
	}
	return rest
}

func (c *Config) exists(path string) bool {
	_, err := os.Stat(c.expandHome(path))
	return err == nil
}

func (c *Config) applyOption(text string) {
	if line, ok := parseLine(text); !ok {
		c.refuse("the option %q", text)
	} else if line.keyword != "" {
		c.set(line.keyword, line.args)
	}
}
