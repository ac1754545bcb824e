package dialect

// Output holds the differences in what is printed.
type Output struct {
	// CoreInVersion: --version says "[core X.Y.Z]".
	CoreInVersion bool
	// RetryNamesHost: a retry's line names the host.
	RetryNamesHost bool
	// ShowsDelegate: a delegated result names the delegate, rather than only its ansible_host.
	// ShowsDelegateAddress adds that to the name.
	ShowsDelegate, ShowsDelegateAddress bool
	// IncludedShowsItem: an "included:" line ends with the loop's item.
	IncludedShowsItem bool
	// SkippedLoopSummary: a loop that skipped every item ends with a "skipping:" line of its own.
	SkippedLoopSummary bool
	// IgnoringUnreachable: "...ignoring" follows an unreachable host under ignore_unreachable.
	IgnoringUnreachable bool
	// IncludedHasColor: "included:" lines have a colour setting of their own, and not that of skipped tasks.
	IncludedHasColor bool
	// LogsLevel: lines of the log file carry their level.
	LogsLevel bool
	// OriginErrors: errors start with "[ERROR]:" and give an "Origin:", also before each failed task's result.
	// Warnings are not wrapped.
	OriginErrors bool
	// CensorsEachItem: no_log leaves a loop's `results` in place, and says of each label that it is censored.
	CensorsEachItem bool
	// DebugHidesLoopVar: what debug shows of a loop's item leaves out `ansible_loop_var`.
	DebugHidesLoopVar bool
	// DumpNamesFile: `ansible-config dump` lists CONFIG_FILE. DumpListsServers: it ends with the Galaxy servers.
	// DumpHasType: its records have the key `type`.
	DumpNamesFile, DumpListsServers, DumpHasType bool
}

func outputOf(v Version) Output {
	return Output{
		CoreInVersion:        v.since(11),
		RetryNamesHost:       v.since(12),
		ShowsDelegate:        v.since(10),
		ShowsDelegateAddress: v.since(12) && !v.since(20),
		IncludedShowsItem:    v.since(10),
		SkippedLoopSummary:   v.since(14),
		IgnoringUnreachable:  v.since(14),
		IncludedHasColor:     v.since(18),
		LogsLevel:            v.since(18),
		DumpNamesFile:        v.since(14),
		DumpListsServers:     v.since(18),
		DumpHasType:          !v.since(19),
		CensorsEachItem:      v.since(19),
		DebugHidesLoopVar:    v.since(19),
		OriginErrors:         v.since(19),
	}
}
