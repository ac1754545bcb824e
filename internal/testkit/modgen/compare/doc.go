// Package compare holds the test that runs drawn module calls under real Ansible and under goplay. See docs/testing.md.
package compare
