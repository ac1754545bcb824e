package host

import (
	"os"
	"time"
)

// Programs tell that a file has changed by its time. Under Ansible, tasks are far enough apart for that to work.

// clockTick is the longest step of the clock from which the kernel takes files' times.
const clockTick = 10 * time.Millisecond

// awaitNextTick makes the files that are changed next newer than any that the last program wrote, as make needs.
func (m *Machine) awaitNextTick() { time.Sleep(clockTick - time.Since(m.options.ProgramEnded)) }

// distinguish keeps a file's new content from having the size and the whole second of content that a program may have
// read. To rsync and to Python's cache of bytecode, the two would be the same.
func (m *Machine) distinguish(staged, path string) error {
	if m.options.ProgramEnded.IsZero() {
		return nil
	}
	old, errOld := os.Stat(path)
	fresh, errFresh := os.Stat(staged)
	alike := errOld == nil && errFresh == nil && old.Size() == fresh.Size() && old.ModTime().Unix() == fresh.ModTime().Unix()
	if !alike || old.ModTime().After(m.options.ProgramEnded) {
		return nil
	}
	AwaitNextSecond(old.ModTime())
	return m.localFiles.Chtimes(staged, time.Time{}, time.Time{})
}

// AwaitNextSecond returns once a file that is written gets a later whole second than the moment, which is of this one.
func AwaitNextSecond(moment time.Time) {
	time.Sleep(time.Until(moment.Truncate(time.Second).Add(time.Second + clockTick)))
}
