package dialect

// Templates holds the differences in how templates are evaluated.
type Templates struct {
	// NativeValues: a template gives a value of any type, and its result is never evaluated again.
	NativeValues bool
	// LazyContainers: reading one item of a list or a dict doesn't evaluate the others.
	LazyContainers bool
	// ViewsAreLists: a dict's keys(), values() and items() give lists.
	ViewsAreLists bool
	// StrictConditions: a condition must give a boolean, and is an expression rather than a template.
	StrictConditions bool
	// TersePhrases: errors in templates don't quote the template.
	TersePhrases bool
	// RefuseUnsafeConditions: text from a host is never a part of a condition or an expression, however harmless.
	RefuseUnsafeConditions bool
	// DebugShowsUnsafeVar: debug prints a `var` that came from a host between braces, rather than failing.
	DebugShowsUnsafeVar bool
	// ReadsTuplesAsLists: a tuple that a variable holds, or that is a lookup's term, is read as a list. Otherwise
	// tuples become lists in the result of the outermost template.
	ReadsTuplesAsLists bool
	// WrapsSecrets: a !vault value is an object that stands for text. It fails `is string`, and results show it encrypted.
	WrapsSecrets bool
	// EvaluateBareConditions: in `when: name`, text that the variable holds is itself the condition.
	EvaluateBareConditions bool
	// BareConditionsAreOptional: the setting conditional_bare_variables turns that on or off.
	BareConditionsAreOptional bool
	// UndefinedInsideIsFatal: a variable whose template is undefined is an error, even under `default`.
	UndefinedInsideIsFatal bool
	// CacheBareVariables: "{{ name }}" gives one value throughout a task, even if it is random.
	CacheBareVariables bool
	// ConvertWholeText: only a template's whole text, with its last newline, is read as a list or a dict,
	// and any `{{ … | to_json }}` in it prevents that.
	ConvertWholeText bool
	// OldJinja: Jinja 2's habits on Python 2: 0644 is a number, dicts have iteritems, and autoescape escapes.
	OldJinja bool
	// PluginsRankByFile: of two filters or tests with one name, that in the file which sorts first wins, even if it is Ansible's.
	PluginsRankByFile bool
}

func templatesOf(v Version) Templates {
	return Templates{
		LazyContainers:            v.since(19),
		ViewsAreLists:             v.since(19),
		StrictConditions:          v.since(19),
		TersePhrases:              v.since(19),
		RefuseUnsafeConditions:    v.since(17) || v.patched(14, 12) || v.patched(15, 7) || v.patched(16, 1),
		PluginsRankByFile:         !v.since(10),
		EvaluateBareConditions:    !v.since(10),
		UndefinedInsideIsFatal:    !v.since(14),
		CacheBareVariables:        !v.since(14),
		ConvertWholeText:          !v.since(13),
		OldJinja:                  !v.since(10),
		NativeValues:              v.since(19),
		ReadsTuplesAsLists:        !v.since(19),
		WrapsSecrets:              !v.since(19),
		DebugShowsUnsafeVar:       !v.since(19),
		BareConditionsAreOptional: !v.since(12),
	}
}
