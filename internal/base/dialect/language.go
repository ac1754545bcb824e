package dialect

// Language holds the differences in how playbooks are loaded and run.
type Language struct {
	// SquashPackageLoops: a loop over a package module's name becomes one call.
	SquashPackageLoops bool
	// RoleEntryVarsArePublic: the `vars` of an entry in `roles` are visible to the whole play.
	RoleEntryVarsArePublic bool
	// MetaIsShown: a meta task has a banner, and is reported when it is skipped.
	MetaIsShown bool
	// RoleIncludeIsCounted: include_role prints "included:" and counts as ok.
	RoleIncludeIsCounted bool
	// HandlersAreSteps: flush_handlers honours `when`, and a handler can notify itself through `listen` only once.
	HandlersAreSteps bool
	// FatalErrorsAreRescued: any_errors_fatal sends every host to `rescue`, rather than ending the playbook.
	FatalErrorsAreRescued bool
	// RetriesNeedNoUntil: `retries` alone repeats a task until it succeeds.
	RetriesNeedNoUntil bool
	// SkipNamesCondition: a skipped result has `false_condition`.
	SkipNamesCondition bool
	// LoopSaysSkipped: a loop's result always has `skipped`, and an empty or wholly skipped loop is reported.
	LoopSaysSkipped bool
	// RegistersSkippedItems: a loop's later items see a skipped item's result in the registered variable.
	RegistersSkippedItems bool
	// RoleArgumentsAreValidated: meta/argument_specs.yml is checked before a role's tasks.
	RoleArgumentsAreValidated bool
	// SetFactReadsBooleans: set_fact turns the text yes, no, true and false into booleans.
	SetFactReadsBooleans bool
	// MissingVarsFileFails: an entry of vars_files that names no file ends the run, rather than being passed over.
	MissingVarsFileFails bool
	// FactCacheIsEnveloped: the jsonfile cache has a schema prefix in its names, and its JSON inside a string.
	FactCacheIsEnveloped bool
	// PauseExplainsKeys: pause prints its prompts even with no terminal.
	PauseExplainsKeys bool
	// EmptyDelegateFails: a delegate_to that evaluates to nothing fails the task, whatever its `when` says.
	EmptyDelegateFails bool
	// LoopSurvivesItemErrors: an error in one item fails that item alone, and the loop goes on.
	LoopSurvivesItemErrors bool
	// ErrorsAreChained: a failure's message starts with "Task failed:" and names each step to its cause, and its result has `exception`.
	ErrorsAreChained bool
	// BlankJudgementCounts: a changed_when or failed_when with no value is an empty condition, rather than none.
	BlankJudgementCounts bool
	// TitleOmitsRepeatedRole: a task's banner leaves out its role if the task's name already holds that role's name.
	TitleOmitsRepeatedRole bool
	// TemplatedActionTakesText: `action: "{{ name }} text"` may turn out to be a command and its line.
	TemplatedActionTakesText bool
	// ArgumentTemplatesCombine: `module: "{{ a }}"` adds to `args: "{{ b }}"`, rather than replacing it.
	ArgumentTemplatesCombine bool
	// AllDefaultsAreEvaluated: every task evaluates all of module_defaults, also those of other modules.
	AllDefaultsAreEvaluated bool
	// IgnoredUnreachableIsSkipped: under ignore_unreachable a task counts as unreachable and skipped, rather than as ok and ignored.
	IgnoredUnreachableIsSkipped bool
	// LoopSaysUnreachable: a loop's result has `unreachable` if an item's has.
	LoopSaysUnreachable bool
	// UndefinedOptionPrefix opens the message of a task whose arguments use an undefined variable.
	UndefinedOptionPrefix string
	// UndefinedDefaultPrefix does so for module_defaults.
	UndefinedDefaultPrefix string
}

func languageOf(v Version) Language {
	language := Language{
		SquashPackageLoops:          !v.since(11),
		RoleEntryVarsArePublic:      !v.since(15),
		MetaIsShown:                 v.since(11),
		RoleIncludeIsCounted:        v.since(17),
		HandlersAreSteps:            v.since(14),
		FatalErrorsAreRescued:       v.since(17),
		RetriesNeedNoUntil:          v.since(16),
		SkipNamesCondition:          v.since(15),
		LoopSaysSkipped:             v.since(11),
		RegistersSkippedItems:       v.since(18) || v.patched(16, 11) || v.patched(17, 4),
		RoleArgumentsAreValidated:   v.since(11),
		SetFactReadsBooleans:        !v.since(19),
		MissingVarsFileFails:        !v.since(15),
		FactCacheIsEnveloped:        v.since(19),
		PauseExplainsKeys:           !v.since(15),
		EmptyDelegateFails:          v.since(16),
		LoopSurvivesItemErrors:      v.since(19),
		ErrorsAreChained:            v.since(19),
		BlankJudgementCounts:        v.since(13),
		TitleOmitsRepeatedRole:      !v.since(10),
		TemplatedActionTakesText:    v.since(19),
		ArgumentTemplatesCombine:    v.since(19),
		AllDefaultsAreEvaluated:     !v.since(19),
		IgnoredUnreachableIsSkipped: !v.since(14),
		LoopSaysUnreachable:         v.since(19),
		UndefinedDefaultPrefix:      "The field 'module_defaults' has an invalid value, which includes an undefined variable. The error was: ",
		UndefinedOptionPrefix:       "The task includes an option with an undefined variable. The error was: ",
	}
	if v.since(17) {
		language.UndefinedOptionPrefix = "The task includes an option with an undefined variable.. "
		language.UndefinedDefaultPrefix = "The field 'module_defaults' has an invalid value, which includes an undefined variable.. "
	}
	return language
}
