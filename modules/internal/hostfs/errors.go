package hostfs

import "goplay/internal/py/oserror"

// Reason is C's strerror, such as "No such file or directory".
func Reason(err error) string { return oserror.Reason(err) }

// Describe words an error as Python does: "[Errno 2] No such file or directory: '/x'".
func Describe(err error) string { return oserror.Describe(err) }

// DescribeBytes is Describe for the places where Ansible names the path as bytes: b'/x'.
func DescribeBytes(err error) string { return oserror.DescribeBytes(err) }
