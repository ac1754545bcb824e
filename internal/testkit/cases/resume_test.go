package cases

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"goplay/internal/base/dialect"
	"goplay/internal/testkit/playgen"
)

var resumes = flag.Int("resumes", 8, "how many generated runs to stop and resume, in each way")

// stepScript adds its line to the trace, unless it is the call at which the run is to stop.
const stepScript = `
echo >>calls
if [ "$(wc -l <calls)" = "$STOP_AT" ]; then
	[ "$STOP_BY" = failure ] || kill -9 $PPID
	exit 1
fi
echo "$1" >>trace
echo "$1" | cut -d' ' -f2
`

// generatedRun is a generated project in a folder of its own.
type generatedRun struct {
	t    *testing.T
	dir  string
	args []string
	// restarted says that a block has been started again, after its `rescue` or `always`.
	restarted bool
}

func newGeneratedRun(t *testing.T, seed uint64) *generatedRun {
	project := playgen.Traced(seed)
	project.Files["step.sh"], project.Files["trace"] = stepScript, ""
	archive := &txtar.Archive{}
	for name, text := range project.Files {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(text)})
	}
	run := &generatedRun{t: t, dir: t.TempDir(), args: project.Args}
	if err := txtar.Write(archive, run.dir); err != nil {
		t.Fatal(err)
	}
	return run
}

// play returns what the run prints, with its exit code.
func (r *generatedRun) play(env []string, flags ...string) string {
	command := exec.Command(filepath.Join(tested.folders[0], "ansible-playbook"), slices.Concat(r.args, flags)...)
	command.Dir = r.dir
	command.Env = slices.Concat(os.Environ(), env, []string{"GOPLAY_ANSIBLE_VERSION=" + dialect.Default})
	var warnings strings.Builder
	command.Stderr = &warnings
	output, _ := command.Output() // the exit code is compared
	r.restarted = r.restarted || strings.Contains(warnings.String(), "The block whose first task")
	r.t.Logf("%v %v: %s", env, flags, &warnings)
	return fmt.Sprintf("%sexit %d\n", strings.ReplaceAll(string(output), r.dir, "."), command.ProcessState.ExitCode())
}

func (r *generatedRun) read(name string) string {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(content)
}

// eachStoppedRun gives check a run that has stopped at a random step, and what an unbroken one prints and leaves.
// It goes on until check has accepted enough of them.
func eachStoppedRun(t *testing.T, by string, check func(run *generatedRun, stopped, output, trace string) bool) {
	if tested.isAnsible() {
		t.Skip("Ansible resumes nothing")
	}
	for seed, checked := uint64(0), 0; checked < *resumes && !t.Failed(); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			unbroken := newGeneratedRun(t, seed)
			output := unbroken.play(nil)
			steps := strings.Count(unbroken.read("trace"), "\n")
			if steps == 0 {
				return
			}
			run, stop := newGeneratedRun(t, seed), 1+rand.New(rand.NewPCG(seed, 1)).IntN(steps)
			stopped := run.play([]string{fmt.Sprint("STOP_AT=", stop), "STOP_BY=" + by}, "--journal", "journal")
			if check(run, stopped, output, unbroken.read("trace")) {
				checked++
			}
		})
	}
}

func (r *generatedRun) compare(what, want, got string) {
	if delta := diff.Diff("unbroken", []byte(want), "resumed", []byte(got)); delta != nil {
		r.t.Errorf("the %s differs:\n%s", what, delta)
	}
}

// compareTrace allows further lines only where a block that is meant to fail has been started again.
func (r *generatedRun) compareTrace(what, want string) {
	if r.restarted {
		r.traceHasAll(want)
	} else {
		r.compare(what, want, r.read("trace"))
	}
}

func (r *generatedRun) traceHasAll(want string) {
	resumed := r.read("trace")
	for line := range strings.Lines(want) {
		if strings.Count(resumed, line) < strings.Count(want, line) {
			r.t.Errorf("the trace lacks %q:\n%s", line, resumed)
		}
	}
}

func TestKilledRunsResumeAsIfUnbroken(t *testing.T) {
	t.Parallel()
	eachStoppedRun(t, "kill", func(run *generatedRun, stopped, output, trace string) bool {
		if !strings.HasSuffix(stopped, "exit -1\n") {
			run.t.Fatalf("the run was not killed:\n%s", stopped)
		}
		run.compare("output", output, run.play(nil, "--resume", "journal", "--unanswered", "run"))
		run.compareTrace("trace", trace)
		run.compare("output of a second resume", output, run.play(nil, "--resume", "journal"))
		run.compareTrace("trace after a second resume", trace)
		return true
	})
}

// After a failure the other hosts go on without that one, and `always` runs. So the trace has further lines.
func TestFailedRunsResumeAsIfUnbroken(t *testing.T) {
	t.Parallel()
	eachStoppedRun(t, "failure", func(run *generatedRun, _, output, trace string) bool {
		if !run.stoppedAtFailure() {
			return false
		}
		run.compare("output", output, run.play(nil, "--resume", "journal"))
		run.traceHasAll(trace)
		return true
	})
}

// stoppedAtFailure reports whether the step that was made to fail stopped its host, with nothing to excuse it.
func (r *generatedRun) stoppedAtFailure() bool {
	for line := range strings.Lines(r.read("journal")) {
		if strings.Contains(line, "non-zero return code") && !strings.Contains(line, `"item":`) {
			return strings.Contains(line, `"status":"failed"`) && !strings.Contains(r.read("site.yml"), "clear_host_errors")
		}
	}
	return false
}
