// Package settings reads Ansible's configuration: flags, ANSIBLE_* variables and ansible.cfg.
package settings

import "goplay/internal/base/dialect"

// Settings holds the value of each setting that has an effect. Paths are absolute.
type Settings struct {
	Dialect       *dialect.Dialect
	ReleaseReason string // why it is that one
	ConfigFile    string // "" if none was found
	Verbosity     int
	Home          string
	// Warnings and Deprecations are what loading had to say.
	Warnings, Deprecations []string

	// Running.
	Forks                              int
	Check, Diff                        bool
	Tags, SkipTags                     []string
	Strategy                           string
	ForceHandlers, AnyErrorsFatal      bool
	EnableDebugger                     bool
	DebuggerIgnoresErrors              bool
	TaskTimeout, PollInterval          int
	NoLog                              bool
	ErrorOnMissingHandler              bool
	ValidateActionGroups               bool
	InvalidTaskAttributeFailed         bool
	RetryFilesEnabled                  bool
	RetryFilesSavePath                 string
	AsyncDir                           string
	MaxDiffSize                        int
	PluginFilters                      string
	FactsModules                       []string
	Gathering                          string
	GatherSubset                       []string
	GatherTimeout                      int
	FactPath                           string
	FactCaching, FactCachingConnection string
	FactCachingPrefix                  string
	FactCachingTimeout                 int

	// Variables and templates.
	HashBehaviour        string
	InjectFactsAsVars    bool
	PrivateRoleVars      bool
	PlaybookVarsRoot     string
	VariablePrecedence   []string
	YAMLExtensions       []string
	ErrorOnUndefinedVars bool
	Jinja2Native         bool
	Jinja2Extensions     []string
	AnsibleManaged       string
	AllowUnsafeLookups   bool
	NullRepresentation   string
	DuplicateDictKey     string
	StringTypeFilters    []string

	AllowBrokenConditionals, AllowEmbeddedTemplates bool

	// Search paths.
	PlaybookDir                 string
	RolesPath, CollectionsPaths []string
	CollectionsScanSysPath      bool
	ModulePath, ModuleUtilsPath []string
	// PluginPaths is keyed by kind: action, filter, test, lookup, callback, inventory, vars, strategy, connection.
	PluginPaths map[string][]string

	// The Python bridge. PluginTimeout is in seconds, and 0 is no limit.
	NativeOnly    bool
	PluginTimeout int

	// Inventory.
	Inventory           []string
	Limit               string
	HostPatternMismatch string
	TransformGroupChars string

	InventoryPlugins, VarsPlugins                      []string
	InventoryIgnoreExtensions, InventoryIgnorePatterns []string
	InventoryYAMLExtensions                            []string
	InventoryUnparsedFails, InventoryAnyUnparsedFails  bool
	// InventoryMustLoad makes an error of a source that was named, and gives nothing. A plan sets it.
	InventoryMustLoad                                   bool
	InventoryUnparsedWarning, InventoryScriptShowStderr bool
	InventoryExport, InventoryUseExtraVars              bool
	// RunVarsPlugins and VarsFilesStage say whether variables are read with the inventory, or when a task needs them.
	RunVarsPlugins, VarsFilesStage string

	// Vault.
	AskVaultPass, VaultIDMatch             bool
	VaultIdentities                        []string
	VaultIdentity, VaultPasswordFile       string
	VaultEncryptIdentity, VaultEncryptSalt string
	Editor, Pager                          string

	// Galaxy.
	GalaxyServer, GalaxyTokenPath, GalaxyKeyring string
	GalaxyServers                                []string
	GalaxyTimeout                                int
	GalaxyIgnoreCerts, GalaxyDisableGPG          bool
	GalaxyPathWarning                            bool

	// Ad hoc commands.
	ModuleName, ModuleArgs string
	AdhocCallbacks         bool

	// Connections. Variables and keywords override these.
	Transport, RemoteUser, RemotePassword, PrivateKeyFile string
	RemotePort, Timeout                                   int
	RemoteTmp, Executable                                 string
	Become                                                bool
	BecomeMethod, BecomePassword                          string
	AskPass, AskBecomePass, BecomeAllowSameUser           bool
	ConnectionPasswordFile, BecomePasswordFile            string

	// Output.
	StdoutCallback                           string
	CallbacksEnabled                         []string
	ResultFormat                             string
	DisplaySkippedHosts, DisplayOKHosts      bool
	DisplayFailedStderr, DisplayArgsToStdout bool
	ShowCustomStats, CheckModeMarkers        bool
	ShowPerHostStart, ShowTaskPathOnFailure  bool
	ForceColor, NoColor                      bool
	DeprecationWarnings, LocalhostWarning    bool
	DiffContext                              int
	LogPath                                  string
	VerboseToStderr                          bool

	file     *configFile
	getenv   func(string) (string, bool)
	resolved map[string]resolved // by Ansible's name
	flags    map[string]any
}
