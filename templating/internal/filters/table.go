// Package filters holds the built-in filters: Jinja's, ansible.builtin's, and a few from collections.
package filters

import (
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/format/searchpath"
	"goplay/internal/py/pypath"
	"goplay/templating/internal/plugin"
	"goplay/templating/internal/py"
)

type (
	// Value, Context and Args are in every filter's signature.
	Value   = value.Value
	Context = plugin.Context
	Args    = plugin.Args

	filter = func(Context, Value, Args) (Value, error)
)

// Find returns the built-in of a short or qualified name, or nil.
func Find(name string) *plugin.Filter { return catalog().Find(name) }

// Names lists the short names.
func Names() []string { return catalog().Names() }

var catalog = sync.OnceValue(func() *plugin.Catalog[plugin.Filter] {
	all := &plugin.Catalog[plugin.Filter]{}
	add := func(traits plugin.Filter, filters map[string]filter, collections ...string) {
		for name, run := range filters {
			entry := traits
			entry.Run = run
			all.Add(name, &entry, collections...)
		}
	}
	add(plugin.Filter{}, jinjaFilters())
	add(plugin.Filter{}, ansibleFilters())
	add(plugin.Filter{TakesUndefined: true}, map[string]filter{
		"default": fallback, "d": fallback, "items": items, "map": mapEach,
		"select": choose(true, false), "reject": choose(false, false),
		"selectattr": choose(true, true), "rejectattr": choose(false, true),
		"extract": extract, "format": passingSecrets(format), "mandatory": mandatory, "ternary": ternary,
	})
	add(plugin.Filter{TakesUndefined: true, TakesSealed: true}, map[string]filter{"type_debug": typeDebug})
	add(plugin.Filter{TakesSealed: true}, map[string]filter{"unvault": unvault})
	add(plugin.Filter{Volatile: true}, map[string]filter{
		"password_hash": passwordHash, "random": random, "shuffle": shuffle, "strftime": strftime, "vault": encrypt,
	})
	add(plugin.Filter{Textual: true}, map[string]filter{"string": passingSecrets(toText)})
	add(plugin.Filter{Textual: true, TakesSealed: true}, map[string]filter{"to_json": toJSON, "to_nice_json": toNiceJSON})
	add(plugin.Filter{Textual: true, TakesSealed: true, SeesIdentity: true}, map[string]filter{
		"to_yaml": toYAML, "to_nice_yaml": toNiceYAML,
	})
	add(plugin.Filter{}, map[string]filter{
		"dict": dictOfPairs, "dict_kv": dictOfOne, "json_query": jsonQuery, "version_sort": versionSort,
	}, "community.general")
	add(plugin.Filter{Volatile: true}, map[string]filter{"random_mac": randomMAC}, "community.general")
	add(plugin.Filter{}, addressFilters(), "ansible.utils", "ansible.netcommon")
	return all
})

func jinjaFilters() map[string]filter {
	return map[string]filter{
		"abs": abs, "attr": attr, "batch": batch, "capitalize": keepingMarkup(onText(py.Capitalize)),
		"center": keepingMarkup(center), "count": length, "dictsort": dictSort, "e": escape, "escape": escape,
		"filesizeformat": fileSizeFormat, "first": first, "float": toFloat, "forceescape": onText(forceEscape),
		"groupby": groupBy, "indent": keepingMarkup(indent), "int": toInt, "join": join, "last": keepingMarkup(last),
		"length": length, "list": toList, "lower": keepingMarkup(onText(py.Lower)), "max": extreme(">"), "min": extreme("<"),
		"pprint": prettyPrint, "replace": replace, "reverse": keepingMarkup(reverse), "round": round, "safe": onText(markSafe),
		"slice": slice, "sort": sortItems, "striptags": onText(py.StripTags), "sum": sum, "title": onText(title),
		"tojson": toHTMLSafeJSON, "trim": keepingMarkup(trim), "truncate": truncate, "upper": keepingMarkup(onText(py.Upper)),
		"urlencode": urlEncode, "urlize": urlize, "wordcount": onText(wordCount), "wordwrap": wordWrap,
		"xmlattr": xmlAttributes,
	}
}

func ansibleFilters() map[string]filter {
	return map[string]filter{
		"b64decode": base64Decode, "b64encode": base64Encode, "basename": onPath(pypath.Base), "bool": toBool,
		"checksum": digestWith("sha1"), "combinations": combinations, "combine": combine, "comment": comment,
		"commonpath": commonPath, "dict2items": dictToItems, "difference": onSets(difference), "dirname": onPath(pypath.Dir),
		"expanduser": passingSecrets(onPath(expandUser)), "expandvars": passingSecrets(expandVars),
		"fileglob": onPath(searchpath.GlobFiles), "flatten": flatten, "from_json": fromJSON, "from_yaml": fromYAML,
		"from_yaml_all": fromYAMLAll, "hash": digest, "human_readable": humanReadable, "human_to_bytes": humanToBytes,
		"intersect": onSets(intersection), "items2dict": itemsToDict, "log": logarithm, "md5": digestWith("md5"),
		"normpath": onPath(pypath.Normalize), "path_join": passingSecrets(pathJoin),
		"permutations": permutations, "pow": power, "product": product, "quote": passingSecrets(quote),
		"realpath": onPath(realPath), "regex_escape": regexEscape, "regex_findall": regexFindAll,
		"regex_replace": regexReplace, "regex_search": regexSearch, "rekey_on_member": rekeyOnMember,
		"relpath": relativePath, "root": root, "sha1": digestWith("sha1"), "split": split,
		"splitext": onPath(splitExtension), "subelements": subelements,
		"symmetric_difference": onSets(symmetricDifference), "to_datetime": toDateTime, "to_uuid": toUUID,
		"union": onSets(union), "unique": unique, "urldecode": urlDecode, "urlsplit": urlSplit,
		"win_basename": onPath(pypath.WindowsBase), "win_dirname": onPath(pypath.WindowsDir),
		"win_splitdrive": onPath(windowsSplitDrive), "zip": zip, "zip_longest": zipLongest,
	}
}
