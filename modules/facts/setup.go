package facts

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
)

func setupModule() *module.Module {
	return &module.Module{Run: runSetup, Spec: module.Spec{
		Name: "ansible.builtin.setup", Summary: "Gather facts about the host", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewRead, Reach: module.ReachNothing, GathersFacts: true, NeedsPython: true},
		Params: []module.Param{
			{Name: "gather_subset", Type: module.List, Elements: module.Str, Default: "all",
				Doc: "Groups of facts to gather, such as all, min, hardware or network. A leading ! leaves one out."},
			{Name: "gather_timeout", Type: module.Int, Default: 10, Doc: "Seconds to wait for each mounted file system."},
			{Name: "filter", Type: module.List, Elements: module.Str, Default: []string{},
				Doc: "Shell patterns. Only the facts whose names match one are returned."},
			{Name: "fact_path", Type: module.Path, Default: "/etc/ansible/facts.d",
				Doc: "Folder whose *.fact files (JSON, INI, or programs that print either) become ansible_local."},
		},
	}}
}

// survey is one gathering. Its collectors run side by side.
type survey struct {
	inspect.Files
	ctx          context.Context
	call         *module.Call
	uname        host.Uname
	distribution func() osinfo.Distribution
	interpreter  func() (file string, discovered bool)
	warningsLock sync.Mutex
	// failure, once a collector has set it, fails the task.
	failure atomic.Pointer[error]
}

func runSetup(ctx context.Context, call *module.Call) (*value.Dict, error) {
	subsets := call.Args.Strings("gather_subset")
	if len(subsets) == 0 {
		subsets = []string{"all"}
	}
	chosen, err := chooseCollectors(subsets)
	if err != nil {
		return nil, err
	}
	uname, err := call.Host.Uname()
	if err != nil {
		return nil, fmt.Errorf("cannot identify the kernel: %w", err)
	}
	s := &survey{Files: inspect.Files{Host: call.Host}, ctx: ctx, call: call, uname: uname}
	s.distribution = sync.OnceValue(func() osinfo.Distribution { return osinfo.Detect(call.Host) })
	s.interpreter = sync.OnceValues(s.findInterpreter)

	gathered := s.collect(chosen)
	if failure := s.failure.Load(); failure != nil {
		return nil, *failure
	}
	gathered.Set("gather_subset", subsets).Set("module_setup", true)
	facts := filtered(gathered, call.Args.Strings("filter"))
	if interpreter, discovered := s.interpreter(); discovered {
		facts.Set("discovered_interpreter_python", interpreter)
	}
	return value.DictOf("ansible_facts", facts), ctx.Err()
}

func (s *survey) collect(chosen []collector) *value.Dict {
	found := make([]*value.Dict, len(chosen))
	var running sync.WaitGroup
	for i, c := range chosen {
		running.Go(func() {
			// One odd file in /proc must cost its own facts alone, not the agent.
			defer func() {
				if cause := recover(); cause != nil {
					s.warnf("Could not gather the %s facts: %v", c.name, cause)
				}
			}()
			found[i] = c.collect(s)
		})
	}
	running.Wait()
	all := value.NewDict(128)
	for i, facts := range found {
		prefix := "ansible_"
		if chosen[i].foreign {
			prefix = chosen[i].name + "_"
		}
		for name, fact := range facts.Named() {
			all.Set(prefix+strings.ReplaceAll(name, "-", "_"), fact)
		}
	}
	return all
}

func filtered(facts *value.Dict, patterns []string) *value.Dict {
	if len(patterns) == 0 {
		return facts
	}
	kept := value.NewDict(0)
	for name, fact := range facts.Named() {
		for _, pattern := range patterns {
			if pattern == "" || fnmatch.Match(pattern, name) || fnmatch.Match("ansible_"+pattern, name) {
				kept.Set(name, fact)
			}
		}
	}
	return kept
}

func (s *survey) warnf(format string, args ...any) {
	s.warningsLock.Lock()
	defer s.warningsLock.Unlock()
	s.call.Warnf(format, args...)
}

func (s *survey) timeout() time.Duration {
	return time.Duration(s.call.Args.Int("gather_timeout")) * time.Second
}

// output runs a program if the host has it, and reports whether that went well.
func (s *survey) output(program string, args ...string) (string, bool) {
	file, found := s.Host.LookPath(program)
	if !found {
		return "", false
	}
	out, err := s.Host.Query(s.ctx, host.Command{Argv: append([]string{file}, args...), Env: []string{"LC_ALL=C"}})
	return out.Stdout, err == nil && out.Code == 0
}

// textOrNone is a file's content, or none where it is missing or empty.
func (s *survey) textOrNone(name string) value.Value {
	if text := s.Text(name); text != "" {
		return text
	}
	return nil
}
