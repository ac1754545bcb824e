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
	// CommandWarnRemoved makes command's `warn` parameter deprecated.
	CommandWarnRemoved bool
	// CausesLeftOutOfMessages leaves the operating system's error out of `msg`.
	CausesLeftOutOfMessages bool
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
		TerseCommandResults:     !v.since(11),
		SelectionNeedsPackage:   v.since(16),
		CommandWarnRemoved:      v.since(14),
		CausesLeftOutOfMessages: v.since(19),
	}
}
