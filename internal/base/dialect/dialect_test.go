package dialect

import "testing"

func TestAFixWithinASeries(t *testing.T) {
	for text, want := range map[string]bool{
		"2.13": false, "2.14.11": false, "2.14.12": true, "2.14": true,
		"2.15.2": false, "2.15.7": true, "2.16.0": false, "2.16.3": true, "2.17.0rc1": true, "": true,
	} {
		d, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if d.RefuseUnsafeConditions != want {
			t.Errorf("%q: RefuseUnsafeConditions is %v", text, d.RefuseUnsafeConditions)
		}
	}
}
