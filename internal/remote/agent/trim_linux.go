package agent

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// trim gives back what an idle agent does not need: freed memory, and its hold on the code that it has run.
func trim() {
	debug.FreeOSMemory()
	mappings, _ := os.ReadFile("/proc/self/maps") // without it there is only less to give back
	first, _, _ := strings.Cut(string(mappings), "\n")
	var start, end uintptr
	var access string
	// Code is never written to, so the kernel can always map it again from the file.
	if _, err := fmt.Sscanf(first, "%x-%x %s", &start, &end, &access); err == nil && access == "r-xp" {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
	}
}
