// Package tests holds the built-in tests: Jinja's, ansible.builtin's, and those of ansible.utils for addresses.
package tests

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
)

type (
	// Value, Context and Args are in every test's signature.
	Value   = value.Value
	Context = plugin.Context
	Args    = plugin.Args

	test = func(Context, Value, Args) (bool, error)
)

// Find returns the built-in of a short or qualified name, or nil.
func Find(name string) *plugin.Test { return catalog().Find(name) }

// Names lists the short names.
func Names() []string { return catalog().Names() }

// The keys of these tables hold a test's names, with spaces between.
var catalog = sync.OnceValue(func() *plugin.Catalog[plugin.Test] {
	all := &plugin.Catalog[plugin.Test]{}
	add := func(traits plugin.Test, tests map[string]test, collections ...string) {
		for names, run := range tests {
			for name := range strings.FieldsSeq(names) {
				entry := traits
				entry.Run = run
				all.Add(name, &entry, collections...)
			}
		}
	}
	add(plugin.Test{TakesUndefined: true, TakesSealed: true}, map[string]test{
		"defined": isDefined(true), "undefined": isDefined(false), "vault_encrypted": isVaultEncrypted,
	})
	add(plugin.Test{TakesUndefined: true}, map[string]test{
		"boolean": ofType("bool"), "integer": ofType("int"), "float": ofType("float"), "number": ofType("int", "float", "bool"),
		"string": ofKind(value.IsStr), "none": ofType("NoneType"), "true": is(true), "false": is(false),
		"mapping": ofKind(isMapping), "sequence": ofKind(isSequence), "callable": ofKind(isCallable),
		"escaped": ofKind(py.IsMarkup), "nan isnan": ofKind(isNaN), "sameas": sameAs,
	})
	add(plugin.Test{}, map[string]test{
		"== eq equalto": comparison("=="), "!= ne": comparison("!="), "< lt lessthan": comparison("<"), "<= le": comparison("<="),
		"> gt greaterthan": comparison(">"), ">= ge": comparison(">="), "in": isIn(), "contains": binary("value", py.Contains),
		"even": hasParity(0), "odd": hasParity(1), "divisibleby": divisibleBy(), "iterable": ofKind(py.IsIterable),
		"lower": hasCase("islower"), "upper": hasCase("isupper"), "filter": namesPlugin(Context.HasFilter), "test": namesPlugin(Context.HasTest),
		"all": quantifier(false), "any": quantifier(true), "truthy": hasTruth(true), "falsy": hasTruth(false),
		"subset issubset": inclusion(false), "superset issuperset": inclusion(true),
		"match": matches("match"), "search": matches("search"), "regex": matches(""), "version version_compare": compareVersions,
		"uri": isURI, "url": isURL, "urn": isURN,

		"failed failure": onResult("failed", hasFailed), "succeeded success successful": onResult("failed", not(hasFailed)),
		"changed change": onResult("changed", hasChanged), "skipped skip": onResult("skipped", flag("skipped")),
		"unreachable": onResult("unreachable", flag("unreachable")), "reachable": onResult("unreachable", not(flag("unreachable"))),
		"started": jobState("started"), "finished": jobState("finished"), "timedout": onResult("timedout", hasTimedOut),

		"abs is_abs": onName(filepath.IsAbs), "exists": hasMode(os.Stat, anyMode), "link_exists": hasMode(os.Lstat, anyMode),
		"directory is_dir": hasMode(os.Stat, fs.FileMode.IsDir), "file is_file": hasMode(os.Stat, fs.FileMode.IsRegular),
		"link is_link": hasMode(os.Lstat, isLink), "mount is_mount": onPath(isMount), "same_file is_same_file": sameFile(),
		"vaulted_file": isVaultedFile,
	})
	add(plugin.Test{}, addressTests(), "ansible.utils")
	return all
})
