package host

// Previewer is a Host that wants to hear of the changes that check mode leaves out.
type Previewer interface {
	Preview(Change)
	// PlannedPackages lists what earlier tasks would have done to packages by now.
	PlannedPackages() []PackageStep
}

// Preview tells h of such a change, if it is a Previewer.
func Preview(h Host, change Change) {
	if previewer, ok := h.(Previewer); ok {
		previewer.Preview(change)
	}
}

// PlannedPackages asks h, if it is a Previewer.
func PlannedPackages(h Host) []PackageStep {
	if previewer, ok := h.(Previewer); ok {
		return previewer.PlannedPackages()
	}
	return nil
}

// Transaction is all that a package manager's simulation said that it would do.
type Transaction struct {
	Steps []PackageStep
	// Joint says that the simulation included the PlannedPackages.
	Joint bool
}

// PackageStep is what becomes of one package. From and To are versions, or "" where there is none.
type PackageStep struct {
	Verb     PackageVerb
	Name     string
	From, To string
}

// PackageVerb is what a step does.
type PackageVerb string

// The verbs. Keep marks an installed package as wanted, so that it isn't removed along with what needed it.
const (
	Install   PackageVerb = "install"
	Upgrade   PackageVerb = "upgrade"
	Downgrade PackageVerb = "downgrade"
	Remove    PackageVerb = "remove"
	Keep      PackageVerb = "keep"
)

// IndexRefresh fetches the lists of available packages.
type IndexRefresh struct{}

// Setting is something that a module has looked at, as it is and as the task wants it. "" stands for absent. A module
// tells of it even if the two agree, since an earlier task may be planned to change it.
type Setting struct {
	Name string
	// Aspect tells apart what can be set independently under one Name, such as a saved and a running value.
	Aspect        string
	Before, After string
	// Rule, if set, identifies it among several under that Name. Another spelling may mean the same rule, or cover it.
	Rule string
	// Private says that Before comes from something that not everybody may read.
	Private bool
	// AnyUser says that its tool lets an ordinary user change it, although they can't write its file.
	AnyUser bool
}

// Switch is the Setting of something that has a state, such as "mounted", or else is absent.
func Switch(name, aspect, state string, has, wanted bool) Setting {
	setting := Setting{Name: name, Aspect: aspect}
	if has {
		setting.Before = state
	}
	if wanted {
		setting.After = state
	}
	return setting
}

// RuleSetting is the Setting of a rule that is there or not, and is wanted or not.
func RuleSetting(name, rule string, exists, wanted bool) Setting {
	setting := Switch(name, "", rule, exists, wanted)
	setting.Rule = rule
	return setting
}

// Forecast says whether a real run may change anything, where the result of check mode must say otherwise in order to
// agree with Ansible's.
type Forecast struct{ Changes bool }

func (Transaction) change()  {}
func (IndexRefresh) change() {}
func (Setting) change()      {}
func (Forecast) change()     {}
