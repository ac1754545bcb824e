package agent

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"goplay/internal/sdk/host"
)

// A become user often may not read the folder that the login began in, such as /root, and programs like find and git
// fail there. Ansible then runs each module in an empty folder of its own, which ends with the task.

// workingFolder keeps the process in a folder that tasks can use. It is safe for concurrent use.
type workingFolder struct {
	// login is the folder that the login began in.
	login string

	mu sync.Mutex
	// refuge owns the folder of the tasks that are running, unless that is the login's.
	refuge *host.Machine
	tasks  int
	// away says that the process has left the login's folder.
	away bool
}

var working workingFolder

// LoginFolder gives the working folder of tasks, or "" where each has one of its own.
func LoginFolder() string {
	working.mu.Lock()
	defer working.mu.Unlock()
	if working.away {
		return ""
	}
	folder, _ := os.Getwd() // a removed folder has no name either
	return folder
}

// enter is called before each task, since an earlier one may have changed who can read the folder.
func (w *workingFolder) enter() (leave func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tasks++
	switch {
	case w.refuge != nil:
	case unix.Access(w.login, unix.R_OK) != nil:
		w.takeRefuge()
	case w.away:
		w.away = os.Chdir(w.login) != nil
	}
	return w.leave
}

// takeRefuge stays where it is if there is nowhere to go, as Ansible does.
func (w *workingFolder) takeRefuge() {
	w.refuge = host.Local(host.Options{})
	if folder, err := w.refuge.Scratch(); err == nil && os.Chdir(folder) == nil {
		w.away = true
	}
}

func (w *workingFolder) leave() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tasks--
	if w.tasks == 0 && w.refuge != nil {
		w.refuge.Close()
		w.refuge = nil
	}
}
