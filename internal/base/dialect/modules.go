package dialect

// Modules holds the differences in what modules do and return.
type Modules struct {
	SystemModules
	FileModules
	// ShortModuleNames leaves the collection out of a module's name in its messages.
	ShortModuleNames bool
	// UnsupportedParamsFirst reports an unknown parameter before any other fault, in the older wording.
	UnsupportedParamsFirst bool
	// NullSkipsConversion lets null through for a parameter that is required or has a default.
	NullSkipsConversion bool
	// NullIsEmptyText converts null to "" for a text parameter that is required or has a default.
	NullIsEmptyText bool
	// WholeFloatsAreInts accepts 1.0 and "1.0" for an integer parameter.
	WholeFloatsAreInts bool
	// BareTypeNames writes `str` for `<class 'str'>` in a conversion's message.
	BareTypeNames bool
	// TerseCommandResults leaves `msg`, the times and `stderr` out of the result of a command that didn't run.
	TerseCommandResults bool
	// SelectionNeedsPackage makes dpkg_selections fail for a package that dpkg doesn't know.
	SelectionNeedsPackage bool
	// TerseJobStatus leaves the output and the file's name out of async_status's result.
	TerseJobStatus bool
	// BooleanJobFlags gives an async job's `started` and `finished` as booleans, and not as 1 and 0.
	BooleanJobFlags bool
	// CommandWarnRemoved makes command's `warn` parameter deprecated.
	CommandWarnRemoved bool
	// CausesLeftOutOfMessages leaves the operating system's error out of `msg`.
	CausesLeftOutOfMessages bool
	// AsyncInCheckMode starts a background job in check mode too, rather than fail its task.
	AsyncInCheckMode bool
	// FactListsAreJoined: of several fact modules, a later one's list is added to an earlier one's.
	FactListsAreJoined bool
	// ModulesTakeLogPrefix: a Python module accepts the setting target_log_info among its arguments.
	ModulesTakeLogPrefix bool
	// FallbackLocaleIsUnicode: in place of a locale that the host lacks, a module takes one for UTF-8 rather than C.
	FallbackLocaleIsUnicode bool
}

// JobFlag is an async job's `started` or `finished`.
func (m *Modules) JobFlag(on bool) any {
	switch {
	case m.BooleanJobFlags:
		return on
	case on:
		return 1
	}
	return 0
}

func modulesOf(v Version) Modules {
	return Modules{
		FileModules:             fileModulesOf(v),
		SystemModules:           systemModulesOf(v),
		ShortModuleNames:        !v.since(10),
		UnsupportedParamsFirst:  !v.since(11),
		NullSkipsConversion:     !v.since(15),
		NullIsEmptyText:         v.since(19),
		WholeFloatsAreInts:      v.since(18),
		BareTypeNames:           v.since(19),
		TerseCommandResults:     !v.since(10),
		SelectionNeedsPackage:   v.since(16),
		TerseJobStatus:          !v.since(12),
		BooleanJobFlags:         v.since(19),
		CommandWarnRemoved:      v.since(14),
		AsyncInCheckMode:        v.since(17),
		FactListsAreJoined:      v.since(10),
		ModulesTakeLogPrefix:    v.since(17),
		CausesLeftOutOfMessages: v.since(19),
		FallbackLocaleIsUnicode: v.since(12),
	}
}
