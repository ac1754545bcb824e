package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// file is a journal on the disk that this run alone may add to. It is safe for concurrent use.
type file struct {
	mutex sync.Mutex
	disk  *os.File
	// waiting holds the records that matter only once another follows, so that a refused run leaves no trace.
	waiting []*record
	// err ends all writing, since a record may be torn.
	err error
}

// lock keeps a second run away for as long as the file is open.
func lock(disk *os.File) error {
	err := unix.Flock(int(disk.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errors.New("another run is using it")
	}
	return err
}

// openLocked opens a file that exists.
func openLocked(path string) (*os.File, error) {
	disk, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := disk.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a file")
	}
	if err == nil {
		err = lock(disk)
	}
	if err != nil {
		disk.Close()
		return nil, err
	}
	return disk, nil
}

// create starts a journal. It replaces an earlier one, with a new file so that nobody else has it open.
func create(path string, first header) (*file, error) {
	earlier, err := openLocked(path)
	if err == nil {
		defer earlier.Close()
		err = checkReplaceable(earlier)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	disk, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".")
	if err != nil {
		return nil, errors.Unwrap(err) // without the temporary name
	}
	err = errors.Join(lock(disk), json.NewEncoder(disk).Encode(first))
	if err == nil {
		err = os.Rename(disk.Name(), path)
	}
	if err != nil {
		disk.Close()
		return nil, errors.Join(err, os.Remove(disk.Name()))
	}
	return &file{disk: disk}, nil
}

func checkReplaceable(disk *os.File) error {
	start := make([]byte, 64)
	n, _ := io.ReadFull(disk, start) // it may be shorter
	if n > 0 && !bytes.Contains(start[:n], []byte(`{"goplay_journal":`)) {
		return errors.New("it holds something other than a journal, which would be lost")
	}
	return nil
}

// reopen reads a journal, and goes on after its last whole record.
func reopen(path string) (*file, *history, error) {
	disk, err := openLocked(path)
	if err != nil {
		return nil, nil, err
	}
	past, err := read(path, disk)
	if err == nil {
		err = errors.Join(disk.Chmod(0o600), disk.Truncate(past.length))
	}
	if err != nil {
		disk.Close()
		return nil, nil, err
	}
	return &file{disk: disk, waiting: []*record{{At: time.Now().UTC(), Resumed: true}}}, past, nil
}

// later keeps a record for the next write.
func (f *file) later(r *record) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.waiting = append(f.waiting, r)
}

// write hands a record to the kernel, which keeps it whatever becomes of this process.
func (f *file) write(r *record) error {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	var lines bytes.Buffer
	for _, each := range append(f.waiting, r) {
		if each.At.IsZero() {
			each.At = time.Now().UTC()
		}
		f.err = cmp.Or(f.err, json.NewEncoder(&lines).Encode(each))
	}
	f.waiting = nil
	if f.err == nil {
		_, f.err = f.disk.Write(lines.Bytes())
	}
	return f.err
}

func (f *file) close() error { return errors.Join(f.disk.Sync(), f.disk.Close()) }
