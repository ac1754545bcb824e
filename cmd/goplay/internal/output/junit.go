package output

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"goplay/internal/base/event"
	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// junit writes one XML file for each playbook, with a test case for each task on each host.
type junit struct {
	*Console
	failOnChange, failOnIgnore, hideArguments, withSetup, classPerFile bool
	folder, relativeTo, outOfTree, prefix                              string

	suite   junitSuite
	play    string
	started map[string]time.Time // by task ID
}

// seconds are written without an exponent, which JUnit's schema has no room for.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.6f", float64(s)), nil }

type junitCounts struct {
	Disabled int     `xml:"disabled,attr"`
	Errors   int     `xml:"errors,attr"`
	Failures int     `xml:"failures,attr"`
	Tests    int     `xml:"tests,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuite struct {
	junitCounts
	Name    string      `xml:"name,attr"`
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    seconds       `xml:"time,attr"`
	Error   *junitProblem `xml:"error"`
	Failure *junitProblem `xml:"failure"`
	Skipped string        `xml:"skipped,omitempty"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

func newJUnit(c *Console) *junit {
	on := func(name string, fallback bool) bool {
		return switchOption(c.settings, "JUNIT_"+name, "", "", fallback)
	}
	return &junit{
		Console:      c,
		failOnChange: on("FAIL_ON_CHANGE", false), failOnIgnore: on("FAIL_ON_IGNORE", false),
		hideArguments: on("HIDE_TASK_ARGUMENTS", false), withSetup: on("INCLUDE_SETUP_TASKS_IN_REPORT", true),
		classPerFile: on("TASK_CLASS", false),
		folder:       settings.AbsolutePath(cmp.Or(os.Getenv("JUNIT_OUTPUT_DIR"), "~/.ansible.log")),
		relativeTo:   os.Getenv("JUNIT_TASK_RELATIVE_PATH"), outOfTree: os.Getenv("JUNIT_REPLACE_OUT_OF_TREE_PATH"),
		prefix:  os.Getenv("JUNIT_TEST_CASE_PREFIX"),
		started: map[string]time.Time{},
	}
}

func (j *junit) Handle(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		name := filepath.Base(e.Path)
		j.suite.Name = strings.TrimSuffix(name, filepath.Ext(name))
	case *event.PlayStart:
		j.play = e.Name
	case *event.TaskStart:
		j.started[e.Task.ID] = time.Now()
	case *event.Result:
		// Ansible's report has no case for an unreachable host either.
		if e.Status != event.Unreachable {
			j.result(e)
		}
	case *event.Included:
		j.add(e.Task, "include", junitCase{Output: fmt.Sprintf("%s (args={} vars={}): [%s]", e.Path, strings.Join(e.Hosts, ", "))})
	case *event.Recap:
		if err := j.save(); err != nil {
			j.Warn("Unable to write the JUnit report: " + err.Error())
		}
	}
}

func (j *junit) result(e *event.Result) {
	failed := e.Status == event.Failed && (!e.Ignored || j.failOnIgnore) || e.Status == event.OK && e.Changed && j.failOnChange
	// A task's name can turn the verdict round, for tests of what must fail.
	if strings.Contains(e.Task.Name, "EXPECTED FAILURE") {
		failed = false
	} else if strings.Contains(e.Task.Name, "TOGGLE RESULT") && e.Status != event.Skipped {
		failed = !failed
	}
	dump := resultText{verbosity: j.settings.Verbosity}.render(e.Data, true)
	if !e.AlwaysShow && j.settings.Verbosity < 3 {
		dump = unindented(dump, "\n")
	}
	var c junitCase
	traceback := strings.TrimSpace(e.Data.Text("exception"))
	switch {
	case failed && traceback != "":
		c.Error = &junitProblem{traceback[strings.LastIndexByte(traceback, '\n')+1:], "error", e.Data.Text("exception")}
	case failed && e.Data.Has("msg"):
		c.Failure = &junitProblem{value.Str(e.Data.Value("msg")), "failure", dump}
	case failed:
		c.Failure = &junitProblem{"rc=" + returnCode(e.Data, "0"), "failure", dump}
	case e.Status == event.Skipped:
		c.Skipped = cmp.Or(e.Data.Text("skip_reason"), "skipped")
	default:
		c.Output = dump
	}
	j.add(e.Task, e.Host, c)
}

func (j *junit) add(task *event.Task, host string, c junitCase) {
	name := strings.TrimSpace(task.Name)
	failed := c.Error != nil || c.Failure != nil
	if !failed && !strings.HasPrefix(name, j.prefix) || !j.withSetup && isBuiltin(task.Module, "setup", "gather_facts") {
		return
	}
	if !j.hideArguments && !task.NoLog && task.Args.Len() > 0 {
		name += " " + argumentsText(task.Args)
	}
	var took seconds
	if started, ok := j.started[task.ID]; ok {
		took = seconds(time.Since(started).Seconds())
	}
	c.Name, c.Class, c.Time = "["+host+"] "+j.play+": "+name, j.class(task), took
	suite := &j.suite
	suite.Cases = append(suite.Cases, c)
	suite.Tests++
	suite.Time += took
	switch {
	case c.Error != nil:
		suite.Errors++
	case c.Failure != nil:
		suite.Failures++
	case c.Skipped != "":
		suite.Skipped++
	}
}

func (j *junit) class(task *event.Task) string {
	path := TaskPath(task)
	if relative, err := filepath.Rel(settings.AbsolutePath(j.relativeTo), path); j.relativeTo != "" && err == nil {
		if path = relative; j.outOfTree != "" && strings.HasPrefix(path, "../") {
			path = j.outOfTree + filepath.Base(path)
		}
	}
	if j.classPerFile {
		path = strings.TrimSuffix(path, fmt.Sprintf(".yml:%d", task.Pos.Line))
	}
	return path
}

func (j *junit) save() error {
	text, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suite junitSuite `xml:"testsuite"`
	}{junitCounts: j.suite.junitCounts, Suite: j.suite}, "", "\t")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(j.folder, 0o777); err != nil {
		return err
	}
	now := time.Now()
	name := fmt.Sprintf("%s-%d.%06d.xml", j.suite.Name, now.Unix(), now.Nanosecond()/1000)
	return os.WriteFile(filepath.Join(j.folder, name), []byte(xml.Header+string(text)+"\n"), 0o666)
}
