package dialect

// Language holds the differences in how playbooks are loaded and run.
type Language struct {
	// SquashPackageLoops: a loop over a package module's name becomes one call.
	SquashPackageLoops bool
}

func languageOf(v Version) Language {
	return Language{SquashPackageLoops: !v.since(10)}
}
