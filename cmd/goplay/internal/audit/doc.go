// Package audit holds the test that no setting of Ansible's, and no option of a plugin that goplay has, is silently
// ignored. It needs real Ansible: run `make conform-settings`.
package audit
