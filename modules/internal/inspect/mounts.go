package inspect

import (
	"slices"
	"strings"

	"goplay/internal/sdk/host"
)

// Mount is a line of /proc/self/mountinfo.
type Mount struct {
	// Root is the folder of the file system that shows at Point. It is not / for a bind mount.
	Device, Root, Point, Type, Source string
}

// Mounts lists what is mounted, oldest first.
func Mounts(h host.Host) []Mount {
	var mounts []Mount
	for _, line := range (Files{h}).Lines("/proc/self/mountinfo") {
		fields := strings.Split(line, " ")
		if dash := slices.Index(fields, "-"); dash > 4 && dash+2 < len(fields) {
			mounts = append(mounts, Mount{fields[2], Unescape(fields[3]), Unescape(fields[4]), fields[dash+1], Unescape(fields[dash+2])})
		}
	}
	return mounts
}

// Unescape undoes the octal escapes of mount tables.
func Unescape(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	return strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\043`, "#", `\046`, "&", `\134`, `\`).Replace(field)
}
