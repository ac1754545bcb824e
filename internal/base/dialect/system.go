package dialect

// SystemModules holds the differences in facts and in the modules that manage the system.
type SystemModules struct {
	// SysctlSetsFirst: sysctl tries a value on the kernel before it writes the file.
	SysctlSetsFirst bool
	// PythonCandidates are the interpreters that discovery tries, in order.
	PythonCandidates []string
	// ModuleShebangHonoured runs a Python module under the interpreter that its first line names.
	ModuleShebangHonoured bool
	// NumericSectors makes a device's `sectors` a number.
	NumericSectors bool
	// HomeModeHonoured gives a home that the user module makes itself the HOME_MODE of login.defs.
	HomeModeHonoured bool
	// UnitStatesNotEnabled are the answers of `systemctl is-enabled` that count as disabled, though it exits with 0.
	UnitStatesNotEnabled []string
	// MaskFailureReported: systemd_service fails if it can't mask or unmask a unit that exists.
	MaskFailureReported bool
	// DnfMatchesNamesOnly: dnf takes only a name or a file to be installed already, and never a range, pattern or capability.
	DnfMatchesNamesOnly bool
	// DnfComparesPerArchitecture: only a newer package of the same architecture makes an installation a downgrade.
	DnfComparesPerArchitecture bool
	// DnfResolvesPatterns: a pattern goes to dnf even if it is met, and only a name with a version is kept from downgrading.
	DnfResolvesPatterns bool
	// DnfNotesEveryUnmatched: a removal's `results` name each spec that matched nothing, and not only a pattern.
	DnfNotesEveryUnmatched bool
	// Dnf5IgnoresCapabilities: dnf5 takes only a name or a file to be installed already, and not a range or a capability.
	Dnf5IgnoresCapabilities bool
	// AptRemovalIsChange: an upgrade that only removes packages reports a change.
	AptRemovalIsChange bool
	// AptCountsRetries puts the number of tries in the message of a failed update.
	AptCountsRetries bool
	// RPMFactsAreText gives package_facts' `epoch` and `arch` as text, with "None" where there is none.
	RPMFactsAreText bool
	// DebDependenciesAutomatic lets autoremove take what was installed for a .deb file.
	DebDependenciesAutomatic bool
}

func systemModulesOf(v Version) SystemModules {
	return SystemModules{
		SysctlSetsFirst:       v.since(10),
		PythonCandidates:      pythonCandidatesOf(v),
		ModuleShebangHonoured: v.since(13),
		NumericSectors:        v.since(18),
		HomeModeHonoured:      v.since(18),

		UnitStatesNotEnabled: unitStatesNotEnabledOf(v),
		MaskFailureReported:  v.since(18),

		DnfMatchesNamesOnly:        !v.since(16),
		DnfComparesPerArchitecture: v.since(18),
		DnfResolvesPatterns:        v.since(19),
		DnfNotesEveryUnmatched:     v.since(18),
		Dnf5IgnoresCapabilities:    v.since(19),
		AptRemovalIsChange:         v.since(18),
		AptCountsRetries:           v.since(18),
		RPMFactsAreText:            v.since(20),
		DebDependenciesAutomatic:   v.since(20),
	}
}

func unitStatesNotEnabledOf(v Version) []string {
	switch {
	case v.since(18):
		return []string{"indirect", "alias", "enabled-runtime"}
	case v.since(13):
		return []string{"indirect", "alias"}
	}
	return nil
}

func pythonCandidatesOf(v Version) []string {
	switch {
	case v.since(20):
		return []string{"python3.14", "python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "/usr/bin/python3", "python3"}
	case v.since(18):
		return []string{"python3.13", "python3.12", "python3.11", "python3.10", "python3.9", "python3.8", "/usr/bin/python3", "python3"}
	case v.since(17):
		return []string{"python3.12", "python3.11", "python3.10", "python3.9", "python3.8", "python3.7", "/usr/bin/python3", "python3"}
	case v.since(12):
		return []string{"/usr/bin/python3", "/usr/libexec/platform-python", "python3", "/usr/bin/python", "python"}
	}
	return []string{"/usr/bin/python", "/usr/bin/python3", "/usr/libexec/platform-python", "python3", "python"}
}
