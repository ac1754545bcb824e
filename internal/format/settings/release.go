package settings

import (
	"fmt"
	"os"

	"goplay/internal/base/diag"
	"goplay/internal/base/dialect"
	"goplay/internal/format/installation"
)

const releaseVariable = "GOPLAY_ANSIBLE_VERSION"

// release is the dialect in force, with the reason for it and what the user should be told.
type release struct {
	dialect  *dialect.Dialect
	reason   string
	warnings []string
}

// findRelease takes the flag's release, or else the variable's, or else the installed Ansible's, or else the default.
func findRelease(flag string) (release, error) {
	var found release
	var err error
	switch variable := os.Getenv(releaseVariable); {
	case flag != "":
		found, err = chosenRelease(flag, "--ansible-version")
	case variable != "":
		found, err = chosenRelease(variable, releaseVariable)
	default:
		found, err = installedRelease(installation.Current())
	}
	if err == nil && found.dialect.Version.IsUnknown() {
		found.warnings = append(found.warnings, fmt.Sprintf("ansible-core %s is newer than goplay knows, so it behaves as %s does",
			found.dialect.Version, dialect.Newest))
	}
	return found, err
}

func chosenRelease(text, source string) (release, error) {
	chosen, err := dialect.Parse(text)
	// A higher first number is that of the `ansible` package, which is not the release.
	if err != nil || chosen.Version.Major != 2 {
		return release{}, optionError(diag.Pos{}, "%s: %q is not a version of ansible-core; write it like %s", source, text, dialect.Default)
	}
	return release{dialect: chosen, reason: "chosen by " + source}, nil
}

func installedRelease(installed installation.Installation) (release, error) {
	found := release{reason: "the default, since no Ansible was found"}
	if installed.Version != "" {
		found.reason = "installed, found through " + installed.Source
	}
	var err error
	if found.dialect, err = dialect.Parse(installed.Version); err != nil {
		return found, optionError(diag.Pos{}, "the Ansible of %s: %w", installed.Source, err).
			WithHint("Choose a release with " + releaseVariable + ".")
	}
	if installed.Unreadable != "" {
		found.warnings = []string{fmt.Sprintf("goplay can't tell which release %s runs, and behaves as ansible-core %s. Choose one with %s.",
			installed.Unreadable, found.dialect.Version, releaseVariable)}
	}
	return found, nil
}
