// Package testhost starts throwaway Debian hosts for tests, with a real sshd, on a network that leads nowhere else.
// It needs Linux and root. See docs/testing.md.
package testhost
