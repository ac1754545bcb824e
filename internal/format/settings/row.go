package settings

import (
	"strings"
)

// kind is how a setting's text is read.
type kind int

const (
	text kind = iota
	boolean
	integer
	float
	list     // separated by commas
	path     // relative to the file that set it, with ~ and $VARIABLES
	pathSpec // paths separated by colons
	pathList // paths separated by commas
)

// row is one setting.
type row struct {
	kind kind
	// name is Ansible's. A plugin's option is "plugin.option".
	name string
	// variables and keys are separated by spaces, and the last one that is set wins. A variable gets the prefix
	// ANSIBLE_ unless it starts with $. A key is "section.key", or a key of [defaults]. A leading ! marks an old name.
	variables, keys string
	// fallback is the default. In it, {home} stands for ANSIBLE_HOME.
	fallback string

	// hostVariables are the variables of a playbook that also set it. The last one that is defined wins.
	hostVariables []string

	field   any // a pointer into Settings, or a func([]string)
	flag    string
	choices []string
	// unsupported says why any value but the default, or one of the choices, is an error.
	unsupported string
	// inert says why no value changes a result.
	inert string
}

func setting(k kind, name, variables, keys, fallback string) row {
	return row{kind: k, name: name, variables: variables, keys: keys, fallback: fallback}
}

func (r row) into(field any) row {
	r.field = field
	return r
}

func (r row) withFlag(flag string) row {
	r.flag = flag
	return r
}

func (r row) orVariables(names ...string) row {
	r.hostVariables = names
	return r
}

func (r row) oneOf(choices ...string) row {
	r.choices = choices
	return r
}

func (r row) refused(because string) row {
	r.unsupported = because
	return r
}

// section is a heading of the reference, with its rows.
type section struct {
	title string
	rows  []row
}

func variableName(short string) (name string, old bool) {
	short, old = strings.CutPrefix(short, "!")
	if whole, ok := strings.CutPrefix(short, "$"); ok {
		return whole, old
	}
	return "ANSIBLE_" + short, old
}

func keyName(short string) (section, key string, old bool) {
	short, old = strings.CutPrefix(short, "!")
	if dot := strings.LastIndexByte(short, '.'); dot >= 0 {
		return short[:dot], short[dot+1:], old
	}
	return "defaults", short, old
}
