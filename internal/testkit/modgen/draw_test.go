package modgen_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/internal/testkit/modgen"
	"goplay/modules"
	"goplay/modules/actions"
)

func TestCallsAreRepeatableAndMostlyValid(t *testing.T) {
	const calls = 100
	for _, name := range modgen.Modules() {
		var spec *module.Spec
		if a := actions.Find(name); a != nil {
			spec = &a.Spec
		} else {
			spec = &modules.Find(name).Spec
		}
		valid := 0
		for seed := range uint64(calls) {
			call := modgen.Draw(name, spec, seed)
			if !reflect.DeepEqual(call, modgen.Draw(name, spec, seed)) {
				t.Fatalf("%s: seed %d gave two different calls", name, seed)
			}
			if binds(t, spec, call) {
				valid++
			}
		}
		if valid < calls*2/3 {
			t.Errorf("%s: only %d of %d calls have valid arguments", name, valid, calls)
		}
	}
}

func binds(t *testing.T, spec *module.Spec, call modgen.Call) bool {
	text, err := json.Marshal(call.Args)
	if err != nil {
		t.Fatal(err)
	}
	args, err := value.ParseJSON(text)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = module.Bind(spec, call.Module, args.(*value.Dict), nil)
	return err == nil
}
