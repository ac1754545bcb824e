// Package cases runs the scripts in testdata/ against goplay, or against real Ansible. See docs/testing.md.
package cases
