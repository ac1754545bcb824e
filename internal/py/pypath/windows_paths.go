package pypath

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// WindowsSplitDrive is ntpath.splitdrive. The drive is C: or \\host\share.
func WindowsSplitDrive(name string) (drive, rest string) {
	length := driveLength(strings.ReplaceAll(name, "/", `\`))
	return name[:length], name[length:]
}

func driveLength(name string) int {
	if _, size := utf8.DecodeRuneInString(name); !strings.HasPrefix(name, `\`) && strings.HasPrefix(name[size:], ":") {
		return size + 1
	}
	if !strings.HasPrefix(name, `\\`) {
		return 0
	}
	count := 4
	if strings.HasPrefix(strings.ToUpper(name), `\\?\UNC\`) {
		count = 6
	}
	parts := strings.Split(name, `\`)
	return len(strings.Join(parts[:min(count, len(parts))], `\`))
}

// WindowsBase is ntpath.basename.
func WindowsBase(name string) string {
	_, rest := WindowsSplitDrive(name)
	return rest[strings.LastIndexAny(rest, `\/`)+1:]
}

// WindowsDir is ntpath.dirname.
func WindowsDir(name string) string {
	drive, rest := WindowsSplitDrive(name)
	head := strings.TrimSuffix(rest, WindowsBase(name))
	return drive + cmp.Or(strings.TrimRight(head, `\/`), head)
}
