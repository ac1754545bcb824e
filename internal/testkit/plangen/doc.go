// Package plangen tests what a plan promises, on generated playbooks and starting states. See docs/testing.md.
package plangen
