package module

import "goplay/internal/base/value"

// Traits are all that the engine, a plan and doctor know about a module beyond its parameters, so that none of them
// has to know its name. The zero value is the safe one: a module that a plan never starts, that may change anything,
// and whose loop items wait for each other.
type Traits struct {
	// Preview says how a plan learns what it would do, and Reach what it may change where a plan can't learn that.
	Preview Preview
	Reach   Reach
	// Batchable says that it returns no facts and can't take the connection away, so a loop's items may travel together.
	Batchable bool

	// Stores says what becomes of its result's `ansible_facts`.
	Stores Storage
	// GathersFacts says that it describes the whole host, as at the start of a play.
	GathersFacts bool
	// Facts names the facts that it returns, for a plan that doesn't run it. It may ask for the task's arguments.
	Facts func(argument func(name string) value.Value) []string
	// ChangesFacts lists the gathered facts that report what it changes. UnpredictedFacts lists those in its own
	// result that its check mode gives as they are, and not as they would be.
	ChangesFacts, UnpredictedFacts []string

	// NeedsPython asks for Request.Python.
	NeedsPython bool
	// KeepsLocale says that Ansible does its work without a module, so that nothing replaces a locale which the host lacks.
	KeepsLocale bool
	// ShellParam names the parameter whose default is the host's ansible_shell_executable.
	ShellParam string

	// ActionParams are those that only Ansible's own actions give to the module, and that ours can do without.
	ActionParams []string

	// PathParams names its parameters that hold paths on the host, besides the usual ones such as `path` and `dest`.
	PathParams []string
	// KeepsContent reports whether a PreviewWrite module would, with these arguments, leave an existing file's content.
	KeepsContent func(Args) bool
	// SettingFiles lists where a PreviewSetting module stores its setting, or where a package manager finds its
	// repositories, pins and holds.
	SettingFiles func(Args) []string
	// ListsServices says that what a PreviewInstalled module lists are services, not packages.
	ListsServices bool
	// Request describes a PreviewNever module's call, if a user may vouch that such a call only reads, or else gives "".
	// It gets the arguments as the task gave them.
	Request func(args *value.Dict) string
}

// Preview is how a plan learns what a module would do.
type Preview uint8

// These run as in a real run, against the overlay.
const (
	// PreviewNever leaves it undecided, without starting it.
	PreviewNever Preview = iota
	// PreviewWait is for one that only waits. A plan takes it to succeed.
	PreviewWait
	// PreviewAction is for an action that only steers the play, or leaves its work to modules, which are previewed.
	PreviewAction
	// PreviewDryRun is for an action that asks a Kubernetes server for dry runs when it is given a ClusterPlan.
	PreviewDryRun
	// PreviewRead is for one that reads what it names, and PreviewList for one that finds what nobody named.
	PreviewRead
	PreviewList
	// PreviewEdit is for one whose outcome depends on what a file holds, and PreviewWrite for one whose doesn't.
	PreviewEdit
	PreviewWrite
	// PreviewAccount is for one that applies typed changes of users and groups.
	PreviewAccount
	// PreviewCommand is for one that runs the user's command. A plan lists the command instead.
	PreviewCommand
)

// These run in their own check mode, whose answer the overlay corrects.
const (
	// PreviewPackages and PreviewService are for those that tell a host.Previewer of each change.
	PreviewPackages Preview = iota + PreviewCommand + 1
	PreviewService
	// PreviewSetting is for one that tells it of each host.Setting, or can say only whether it would change something.
	PreviewSetting
	// PreviewInstalled is for one that lists packages or services, which the overlay doesn't hold in full.
	PreviewInstalled
	// PreviewIfUnchanged is for one whose check mode can be believed only when it finds nothing to do.
	PreviewIfUnchanged
)

// UsesCheckMode reports whether a plan runs the module in its check mode.
func (p Preview) UsesCheckMode() bool { return p >= PreviewPackages }

// Reach is what a module may change.
type Reach uint8

// The reaches.
const (
	ReachAnything Reach = iota
	ReachNothing
	// ReachPaths covers the paths among its arguments, and ReachNames whatever its arguments name, such as a service.
	ReachPaths
	ReachNames
	// ReachSystem covers all but the users' own folders, as a package does.
	ReachSystem
	// ReachController covers paths on the controller, and ReachCluster Kubernetes objects. Both leave the host alone.
	ReachController
	ReachCluster
)

// Storage is what the engine does with a result besides registering it.
type Storage uint8

// The kinds of storage.
const (
	// StoreFacts keeps `ansible_facts` as facts, which a host may have made up, so that restricted names are removed.
	StoreFacts Storage = iota
	// StoreVariables and StoreIncluded keep them as the user's own variables, at the rank of set_fact and include_vars.
	StoreVariables
	StoreIncluded
	// StoreInventory adds the result's `add_host` or `add_group` to the inventory.
	StoreInventory
	// StoreNothing is for a result that only shows values, which may have any of those keys.
	StoreNothing
)

// FixedFacts is Traits.Facts for a module that always returns the same facts.
func FixedFacts(names ...string) func(func(string) value.Value) []string {
	return func(func(string) value.Value) []string { return names }
}

// FixedFiles is Traits.SettingFiles for a module that always uses the same files.
func FixedFiles(paths ...string) func(Args) []string {
	return func(Args) []string { return paths }
}
