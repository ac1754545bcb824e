package packages

import (
	"errors"
	"slices"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// The test hosts' release has no dnf5. The inputs here are what dnf5 5.4 prints, and the expected values are what
// ansible-core 2.20 gives for the same transactions.

func TestDnf5TableIsReadPastAChangeOfReason(t *testing.T) {
	var table dnfTable
	table.read(`Package                  Arch   Version Repository      Size
Changing reason:
 mid                     noarch 0:1.1-1 @System      0.0   B
   External User -> User
Upgrading:
 mid                     noarch 0:2.0-1 toys         0.0   B
   replacing mid         noarch 0:1.1-1 <unknown>    0.0   B
Installing group/module packages:
 fresh                   noarch 0:1.1-1 toys         0.0   B
Installing groups:
 Tool Kit

Transaction Summary:
 Installing:         1 package
`)
	if want := parseRPMList("mid 0 2.0 1 noarch\nfresh 0 1.1 1 noarch"); !slices.EqualFunc(table.added, want, sameRPM) {
		t.Errorf("added %v", table.added)
	}
}

func TestDnf5TableTellsDependantsFromWhatWasNamed(t *testing.T) {
	var table dnfTable
	table.read(`Package Arch   Version Repository      Size
Removing:
 dated  noarch 1:1.0-1 <unknown>    0.0   B
Removing dependent packages:
 lone   noarch 0:1.0-1 <unknown>    0.0   B
`)
	if !slices.EqualFunc(table.dependants, parseRPMList("lone 0 1.0 1 noarch"), sameRPM) {
		t.Errorf("the dependants are %v", table.dependants)
	}
}

func sameRPM(a, b rpmPackage) bool { return a.String() == b.String() }

func TestDnf5FailuresHaveAnsiblesWords(t *testing.T) {
	const unresolved = "Updating and loading repositories:\nRepositories loaded.\nFailed to resolve the transaction:\n"
	const advice = "You can try to add to command line:\n  --skip-broken to skip uninstallable packages\n"
	const problem = "Problem: conflicting requests\n  - nothing provides toy-nothing needed by toy-broken-1.0-1.noarch from toys"
	const unsigned = `OpenPGP check for package "toy-side-1.0-1.noarch" (/srv/rpms/side/toy-side-1.0.rpm) from repo "@commandline" ` +
		"has failed: The package is not signed."
	for _, c := range []struct {
		stderr, message string
		failures        []string
	}{
		{unresolved + "No match for argument: nope\n" + advice, "Failed to install some of the specified packages", []string{"No package nope available."}},
		{unresolved + problem + "\n" + advice, "Depsolve Error occurred", []string{problem}},
		{"Running transaction\nTransaction failed: Signature verification failed.\n" + unsigned + "\n", "Failed to validate GPG signatures: " + unsigned, nil},
	} {
		failure, _ := errors.AsType[*module.Failure](dnf5Failure(host.Output{Code: 1, Stderr: c.stderr}))
		if failure.Error() != c.message || !slices.Equal(value.Strings(failure.Details.Value("failures")), c.failures) {
			t.Errorf("%q gave %q with %s", c.stderr, failure.Error(), value.Repr(failure.Details))
		}
	}
}
