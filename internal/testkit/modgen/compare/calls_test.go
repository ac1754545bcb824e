//go:build conform

package compare

import (
	"archive/tar"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"goplay/internal/sdk/module"
	"goplay/internal/testkit/modgen"
	"goplay/modules"
	"goplay/modules/actions"
)

var (
	seeds  = flag.Uint64("seeds", 200, "how many calls of each module to compare")
	only   = flag.String("only", "", "compare only these of the seeds, with commas between them")
	keep   = flag.String("keep", "", "a folder that keeps Ansible's outcomes between runs")
	shrink = flag.Bool("shrink", true, "shrink one call with each kind of difference")
	whole  = flag.Bool("whole", false, "run the whole ansible-playbook in goplay's place, to test the comparison itself")
)

func TestDrawnCalls(t *testing.T) {
	for _, name := range modgen.Modules() {
		t.Run(name, func(t *testing.T) { compareModule(t, name) })
	}
}

func specOf(name string) *module.Spec {
	if a := actions.Find(name); a != nil {
		return &a.Spec
	}
	return &modules.Find(name).Spec
}

func compareModule(t *testing.T, name string) {
	t.Parallel()
	b := newBench(t, modgen.Draw(name, specOf(name), 0).Live)
	counts := map[string]int{}
	seedsByKind := map[string][]uint64{}
	examples := map[string]verdict{}
	for seed := range *seeds {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), fmt.Sprint(seed)) {
			continue
		}
		v, err := b.judge(modgen.Draw(name, specOf(name), seed))
		check(t, err)
		counts[reach(v.want[1].Result)]++
		for _, reason := range slices.Compact(slices.Sorted(slices.Values(v.excuses))) {
			counts["deliberate: "+reason]++
		}
		if v.faults != nil {
			counts["different"]++
			seedsByKind[v.kind()] = append(seedsByKind[v.kind()], seed)
			examples[v.kind()] = v
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(seedsByKind)) {
		v := examples[kind]
		if *shrink {
			v = b.shrink(v)
		}
		t.Errorf("seeds %v: %s\n%s", seedsByKind[kind], kind, v)
	}
	t.Log(name, show(counts))
}

var argumentFault = regexp.MustCompile(`^(argument '|Elements value|value of |missing (required|parameter)|parameters are|one of the following|Unsupported param)|of the following are missing`)

// reach says how far a call got in Ansible.
func reach(result map[string]any) string {
	if argumentFault.MatchString(fmt.Sprint(result["msg"])) {
		return "bad arguments"
	}
	return status(result)
}

// verdict is what a call's two outcomes come to.
type verdict struct {
	call      modgen.Call
	want, got outcome
	// faults are the differences in the first step that has any, and excuses the reasons of deliberate ones.
	faults  []difference
	excuses []string
}

// judge runs a call under both tools. It fails if the starting state can't be made.
func (b *bench) judge(call modgen.Call) (v verdict, err error) {
	v.call = call
	if v.want, err = b.reference(call); err != nil {
		return v, err
	}
	if v.got, err = b.run(b.goplay, call); err != nil {
		return v, err
	}
	for i := range stepNames {
		want, got := settle(call, v.want[i]), settle(call, v.got[i])
		faults, reasons := sift(call, differences(stepNames[i], want, got))
		v.faults, v.excuses = faults, append(v.excuses, reasons...)
		// From different states, later runs say nothing.
		if v.faults != nil || !reflect.DeepEqual(want.Left, got.Left) {
			break
		}
	}
	return v, nil
}

// kind is the same for calls that probably differ for the same reason.
func (v verdict) kind() string {
	if v.faults == nil {
		return ""
	}
	d := v.faults[0]
	i := slices.Index(stepNames[:], d.step)
	return fmt.Sprintf("%s %s (%s, %s)", d.step, d.aspect, gist(v.want[i].Result), gist(v.got[i].Result))
}

var particulars = regexp.MustCompile(`\S*[/'"\d]\S*`)

// gist is a result's status, with the first words of a failure.
func gist(result map[string]any) string {
	message, _ := result["msg"].(string)
	if status(result) != "failed" {
		return status(result)
	}
	words := strings.Fields(particulars.ReplaceAllString(message, ""))
	return strings.Join(words[:min(3, len(words))], " ")
}

func (v verdict) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s as %s: %s\n", v.call.Module, v.call.User, show(v.call.Args))
	for _, f := range v.call.Files {
		fmt.Fprintf(&text, "with %s %q %o %s %q\n", fileKinds[f.Kind], f.Path, f.Mode, f.Owner, f.Content)
	}
	for _, command := range v.call.Setup {
		fmt.Fprintf(&text, "after %s\n", command)
	}
	for _, d := range v.faults[:min(5, len(v.faults))] {
		fmt.Fprintf(&text, "%s %s: Ansible %.400s | goplay %.400s\n", d.aspect, d.path, d.want, d.got)
	}
	return text.String()
}

var fileKinds = map[byte]string{tar.TypeReg: "file", tar.TypeDir: "folder", tar.TypeSymlink: "link", tar.TypeLink: "hard link", tar.TypeFifo: "pipe"}

// shrink drops every argument and file that the kind of difference can do without.
func (b *bench) shrink(v verdict) verdict {
	try := func(smaller modgen.Call) {
		if next, err := b.judge(smaller); err == nil && next.kind() == v.kind() {
			v = next
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.call.Args)) {
		smaller := v.call
		smaller.Args = maps.Clone(smaller.Args)
		delete(smaller.Args, name)
		// Without these, a wait takes minutes.
		if name != "timeout" && !strings.HasPrefix(name, "update_cache_retr") {
			try(smaller)
		}
	}
	for i := len(v.call.Files) - 1; i >= 0 && !v.call.Live; i-- {
		smaller := v.call
		smaller.Files = slices.Delete(slices.Clone(smaller.Files), i, i+1)
		try(smaller)
	}
	if smaller := v.call; smaller.User != "root" {
		smaller.User = "root"
		try(smaller)
	}
	return v
}
