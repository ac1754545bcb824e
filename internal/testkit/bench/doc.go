// Package bench measures the built program, beside Ansible where that is installed. `make bench` runs it, and
// docs/performance.md has the figures.
package bench
