package dialect

// Library holds the differences in filters, tests and lookups.
type Library struct {
	// BoolAlwaysBoolean: `none | bool` is false rather than none, and an unknown spelling is deprecated.
	BoolAlwaysBoolean bool
	// HashedSetFilters: union, intersect and the differences go through Python's set, which reorders integers.
	HashedSetFilters bool
	// PlainTypeNames: type_debug calls all text str.
	PlainTypeNames bool
	// StrictSizeUnits: human_to_bytes refuses plural units and surrounding text.
	StrictSizeUnits bool
	// URLSafeBase64: b64encode and b64decode take `urlsafe`.
	URLSafeBase64 bool
	// TestsRefuseUndefined: `is string` and the like fail on an undefined value, rather than being false.
	TestsRefuseUndefined bool
	// PrettyPrintsOneLine: pprint gives a list or dict unsorted, on one line.
	PrettyPrintsOneLine bool
	// SequenceWithoutTerms: the sequence lookup works from its options alone.
	SequenceWithoutTerms bool
	// JSONKeepsSecrets: to_json and to_nice_json write a !vault value encrypted, unless they are told otherwise.
	JSONKeepsSecrets bool
	// JSONSortsKeysAsText: they sort keys after turning them into text, so 10 comes before 9.
	JSONSortsKeysAsText bool
	// NiceJSONKeepsSeparators: to_nice_json ignores `separators`.
	NiceJSONKeepsSeparators bool
	// PurePythonYAML: to_yaml writes through PyYAML's own emitter rather than libyaml's.
	PurePythonYAML bool
	// StringKeepsMarkup: the string filter leaves escaped text marked as escaped.
	StringKeepsMarkup bool
	// TextIsAColumn: the nested and together lookups take a term that is text for the list of its characters.
	TextIsAColumn bool
	// CSVNeedsKey: the csvfile lookup fails without a term, rather than finding nothing.
	CSVNeedsKey bool
	// CSVColumnIsTyped: its `col` must be an integer even if no row is found.
	CSVColumnIsTyped bool
	// SubelementsWrapsTerm: the subelements lookup takes a first term that is no list or dict for a list of one.
	SubelementsWrapsTerm bool
	// NamesStayTrusted: the names that varnames gives, and the user's keys in with_dict, may serve as expressions.
	NamesStayTrusted bool
}

func libraryOf(v Version) Library {
	return Library{
		BoolAlwaysBoolean:       v.since(19),
		HashedSetFilters:        v.since(16),
		PlainTypeNames:          v.since(19),
		StrictSizeUnits:         v.since(19), // 2.18 refuses them too, but jobs rely on the default dialect taking them
		URLSafeBase64:           v.since(19),
		TestsRefuseUndefined:    v.since(19),
		PrettyPrintsOneLine:     v.since(19),
		SequenceWithoutTerms:    v.since(19),
		JSONKeepsSecrets:        !v.since(13),
		JSONSortsKeysAsText:     v.since(19),
		NiceJSONKeepsSeparators: v.since(19),
		PurePythonYAML:          !v.since(12),
		TextIsAColumn:           v.since(19),
		NamesStayTrusted:        v.since(19),
		StringKeepsMarkup:       !v.since(13) || v.since(19),
		CSVNeedsKey:             v.since(18) || v.patched(16, 11) || v.patched(17, 4),
		CSVColumnIsTyped:        v.since(19),
		SubelementsWrapsTerm:    !v.since(19),
	}
}
