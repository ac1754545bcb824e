package dialect

// FileModules holds the differences in the modules that manage files and downloads.
type FileModules struct {
	// FileIgnoresSrc lets the file module take `src` with a state that makes no link.
	FileIgnoresSrc bool
	// FileParamsShared lets each module with file attributes take, and ignore, some parameters of copy and assemble.
	FileParamsShared bool
	// HardLinkFollows makes a hard link to what `src` points to, if `follow` is on.
	HardLinkFollows bool
	// AssembleChecks runs assemble in check mode rather than skipping it.
	AssembleChecks bool
	// NullDelimiterIsDefault lets template take null for `variable_start_string` and its like.
	NullDelimiterIsDefault bool
	// URIModuleSkipsItself leaves it to uri's module to skip check mode, so that `until` sees the result.
	URIModuleSkipsItself bool
	// AnyDispositionNamesFile makes get_url read Content-Disposition in full, not only `attachment; filename=`.
	AnyDispositionNamesFile bool
}

func fileModulesOf(v Version) FileModules {
	return FileModules{
		FileIgnoresSrc:          !v.since(10),
		FileParamsShared:        !v.since(10),
		HardLinkFollows:         v.since(18),
		AssembleChecks:          v.since(19),
		NullDelimiterIsDefault:  !v.since(10),
		URIModuleSkipsItself:    !v.since(17),
		AnyDispositionNamesFile: v.since(18),
	}
}
