package modules

import (
	"testing"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

func TestNeeds(t *testing.T) {
	const extended = module.PartCore | module.PartExtras
	for _, c := range []struct {
		request module.Request
		want    module.Parts
	}{
		{module.Request{Module: "lineinfile", Args: value.DictOf("line", "http://a", "encoding", "UTF-8")}, module.PartCore},
		{module.Request{Module: "replace", Args: value.DictOf("encoding", "sjis")}, extended},
		{module.Request{Module: "authorized_key", Args: value.DictOf("key", "https://keys.test/ann")}, extended},
		{module.Request{Module: "copy", Plan: "{}"}, extended},
		{module.Request{Module: "ansible.builtin.apt"}, module.PartExtras},
		{module.Request{Module: "mysql_db", Plan: "{}"}, module.PartDatabases},
	} {
		if got := Needs(&c.request); got != c.want {
			t.Errorf("%s: got %b, want %b", c.request.Module, got, c.want)
		}
	}
}
