package agent

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"goplay/internal/base/dialect"
	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/remote/protocol"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// jobStep is how often Ansible looks at a job's clock. Playbooks rely on the slack: `async: 1` with `sleep 2; reboot`.
const jobStep = 5

// cleanUpTime is how long a module that is past its limit gets to remove what it has begun.
const cleanUpTime = 2 * time.Second

// jobLimit is when Ansible ends a job: one step after the first step at or past its limit.
func jobLimit(seconds int) time.Duration {
	return time.Duration((seconds+jobStep-1)/jobStep+1) * jobStep * time.Second
}

// startJob runs the request in a process of its own session, which outlives the connection and leaves its result in
// the file that async_status reads.
func startJob(request *module.Request) *value.Dict {
	release, err := dialect.Parse(request.AnsibleVersion)
	if err != nil {
		return value.DictOf("failed", true, "msg", err.Error())
	}
	machine := host.Local(host.Options{Env: request.Env})
	defer machine.Close()
	folder := pypath.Expand(machine, request.AsyncDir)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return value.DictOf("failed", true, "msg", fmt.Sprintf("could not create directory: %s - %v", folder, err))
	}
	id := fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid())
	path := filepath.Join(folder, id)
	state := value.DictOf("started", release.JobFlag(true), "finished", release.JobFlag(false), "ansible_job_id", id)
	if err = writeJobFile(path, state); err == nil {
		err = spawnJob(request, path)
	}
	if err != nil {
		_ = os.Remove(path) // the error below is the one that matters
		return value.DictOf("failed", true, "msg", "could not start the async job: "+err.Error())
	}
	return value.DictOf("failed", release.JobFlag(false)).Update(state).Set("results_file", path).Set("changed", true)
}

func spawnJob(request *module.Request, path string) error {
	body, err := protocol.EncodeRequest(request)
	if err != nil {
		return err
	}
	job := exec.Command(self(), jobCommand, path, working.login)
	job.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := job.StdinPipe() // arguments may be secret, so they stay out of argv and off the disk
	if err != nil {
		return err
	}
	defer stdin.Close()
	if err := job.Start(); err != nil {
		return err
	}
	_, err = stdin.Write(body)
	go func() { _, _ = job.Process.Wait() }() // only to leave no zombie
	return err
}

func runJob(modules Modules, path, loginFolder string) error {
	working.login = loginFolder
	defer working.enter()()
	body, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	request, err := protocol.DecodeRequest(body)
	if err != nil {
		return writeJobFile(path, value.DictOf("failed", true, "msg", err.Error()))
	}
	ctx, cancel := context.WithTimeout(context.Background(), jobLimit(request.Async))
	defer cancel()
	request.Async = 0
	finished := make(chan *value.Dict, 1)
	go func() { finished <- modules.Run(ctx, request) }()
	select {
	case result := <-finished:
		if request.NoLog {
			result.Delete("invocation")
		}
		if ctx.Err() == nil {
			return writeJobFile(path, result)
		}
	case <-ctx.Done():
		if modules.Uninterruptible(request) {
			defer func() { <-finished }() // after the controller has been told
			break
		}
		select {
		case <-finished:
		case <-time.After(cleanUpTime):
		}
	}
	return writeJobFile(path, value.DictOf("msg", "Timeout exceeded", "failed", true, "child_pid", os.Getpid()))
}

// writeJobFile replaces the file in one step, and lets only its owner read what may be secret.
func writeJobFile(path string, content *value.Dict) error {
	text, err := value.JSON(content, value.JSONOptions{})
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".tmp", []byte(text), 0o600); err != nil {
		_ = os.Remove(path + ".tmp") // the first error is the one that matters
		return err
	}
	return os.Rename(path+".tmp", path)
}
