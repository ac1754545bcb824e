package modgen

import (
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"

	"goplay/internal/sdk/module"
)

// recipe knows what a Spec doesn't: which values make a module do real work, and the state that they need.
type recipe struct {
	draw func(d *drawing)
	// never lists parameters that are not drawn: Ansible 2.17 lacks them, or a test host can't serve them.
	never []string
	// exact lists parameters that get no odd value, because it would name another machine or a long wait.
	exact []string
}

var recipes = map[string]recipe{
	"acl":            {draw: drawACL, never: []string{"use_nfsv4_acls"}},
	"apt":            {draw: drawApt, never: []string{"auto_install_module_deps"}},
	"apt_repository": {draw: drawAptRepository},
	"archive":        {draw: drawArchive},
	"assemble":       {draw: drawAssemble},
	"authorized_key": {draw: drawAuthorizedKey},
	"blockinfile":    {draw: drawBlockinfile, never: []string{"encoding"}},
	"command":        {draw: drawCommand, never: []string{"warn"}},
	"copy":           {draw: drawCopy},
	"cron":           {draw: drawCron},
	"fetch":          {draw: drawFetch},
	"file":           {draw: drawFile},
	"find":           {draw: drawFind, never: []string{"limit", "checksum_algorithm"}},
	"get_url":        {draw: drawGetURL, never: []string{"use_gssapi"}},
	"getent":         {draw: drawGetent},
	"git":            {draw: drawGit, never: []string{"verify_commit"}},
	"group":          {draw: drawGroup, never: []string{"gid_min", "gid_max"}},
	"ini_file":       {draw: drawIniFile},
	"known_hosts":    {draw: drawKnownHosts, never: []string{"hash_host"}},
	"lineinfile":     {draw: drawLineinfile, never: []string{"encoding"}},
	"mount":          {draw: drawMount},
	"package":        {draw: drawPackage},
	"replace":        {draw: drawReplace},
	"script":         {draw: drawScript, never: []string{"decrypt"}},
	"service":        {draw: drawService, exact: []string{"sleep"}},
	"setup":          {draw: drawSetup},
	"shell":          {draw: drawShell, never: []string{"warn"}},
	"slurp":          {draw: drawSlurp},
	"stat":           {draw: drawStat, never: []string{"get_md5", "get_selinux_context"}},
	"sysctl":         {draw: drawSysctl},
	"systemd":        {draw: drawSystemd, never: []string{"daemon_reexec"}},
	"tempfile":       {draw: drawTempfile},
	"template":       {draw: drawTemplate},
	"unarchive":      {draw: drawUnarchive},
	"uri":            {draw: drawURI, never: []string{"use_gssapi"}},
	"user":           {draw: drawUser, never: []string{"uid_min", "uid_max", "password_expire_account_disable"}},
	"wait_for":       {draw: drawWaitFor, exact: []string{"host", "timeout", "delay", "sleep", "exclude_hosts"}},
	"yum_repository": {draw: drawYumRepository, never: []string{"countme"}},
}

// Modules lists the short names that Draw knows.
func Modules() []string { return slices.Sorted(maps.Keys(recipes)) }

// Draw makes a call of one of Modules, whose declaration is spec. Three calls in four have only ordinary values.
func Draw(name string, spec *module.Spec, seed uint64) Call {
	stream := fnv.New64()
	stream.Write([]byte(name))
	d := &drawing{
		Call:    Call{Module: name, Args: map[string]any{}, User: "root"},
		random:  rand.New(rand.NewPCG(seed, stream.Sum64())),
		decided: map[string]bool{},
	}
	r := recipes[name]
	params := slices.DeleteFunc(slices.Clone(spec.Params), func(p module.Param) bool {
		return p.Hidden || p.Name[0] == '_' || slices.Contains(r.never, p.Name)
	})
	r.draw(d)
	d.drawUndecided(params)
	if d.chance(95) {
		d.keepExclusions(spec.MutuallyExclusive)
	}
	if d.chance(25) {
		d.spoilOne(slices.DeleteFunc(slices.Clone(params), func(p module.Param) bool { return slices.Contains(r.exact, p.Name) }))
	}
	d.useAliases(params)
	return d.Call
}

// drawing is a Call in the making.
type drawing struct {
	Call
	random *rand.Rand
	// decided holds the parameters that the recipe has given or left out.
	decided map[string]bool
}

func (d *drawing) chance(percent int) bool { return d.random.IntN(100) < percent }

func pick[T any](d *drawing, items ...T) T { return items[d.random.IntN(len(items))] }

// rarely replaces a parameter, in one call of twenty, with a value that makes the module fail.
func (d *drawing) rarely(name string, values ...any) { d.maybe(5, name, values...) }

// set gives a parameter one of the values.
func (d *drawing) set(name string, values ...any) { d.maybe(100, name, values...) }

// maybe is set in percent of the calls.
func (d *drawing) maybe(percent int, name string, values ...any) {
	d.decided[name] = true
	if d.chance(percent) {
		d.Args[name] = pick(d, values...)
	}
}

// drawUndecided draws the parameters for which the declaration says enough.
func (d *drawing) drawUndecided(params []module.Param) {
	for _, p := range params {
		switch {
		case d.decided[p.Name]:
		case p.Choices != nil:
			d.maybe(20, p.Name, p.Choices...)
		case p.Type == module.Bool:
			d.maybe(12, p.Name, true, false, true, false, "yes", "no")
		case p.Name == "mode":
			d.maybe(35, p.Name, modes...)
		case p.Name == "owner" || p.Name == "group":
			d.maybe(15, p.Name, "app", "app", "app", "app", "app", "root", "root", "admin", "1001", "1002", 4242, "nobody-here")
		}
	}
}

var modes = []any{
	"0644", "0600", "755", 0o640, 644, "0", "1777", "2750", "04755", "0o640", "0444",
	"u=rw,g=r,o=", "a+X", "go-rwx", "u+s,g+s", "+x", "g=u", "o+t", "=r", "u=rwX,go=rX", "a-w,u+w",
}

func (d *drawing) keepExclusions(groups [][]string) {
	for _, group := range groups {
		given := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return d.Args[name] == nil })
		for len(given) > 1 {
			dropped := d.random.IntN(len(given))
			delete(d.Args, given[dropped])
			given = slices.Delete(given, dropped, dropped+1)
		}
	}
}

// spoilOne gives one parameter a value that its author may not have thought of.
func (d *drawing) spoilOne(params []module.Param) {
	given := slices.DeleteFunc(slices.Clone(params), func(p module.Param) bool { return d.Args[p.Name] == nil })
	if len(given) > 0 && d.chance(65) {
		params = given
	}
	p := pick(d, params...)
	// A spoilt flag or choice gets no further than the binder, which all modules share.
	for tries := 0; tries < 3 && (p.Type == module.Bool || p.Choices != nil); tries++ {
		p = pick(d, params...)
	}
	text, isText := d.Args[p.Name].(string)
	switch {
	case isText && d.chance(20):
		d.Args[p.Name] = pick[any](d, " "+text, text+" ", text+"\n", []any{text})
	case d.chance(55):
		d.Args[p.Name] = pick[any](d, "", nil)
	default:
		d.Args[p.Name] = pick[any](d, 0, 7, -1, 1.5, true, false, "odd", []any{}, []any{"a", 1}, map[string]any{"a": "b"})
	}
}

func (d *drawing) useAliases(params []module.Param) {
	for _, p := range params {
		given, isGiven := d.Args[p.Name]
		if isGiven && len(p.Aliases) > 0 && d.chance(15) {
			delete(d.Args, p.Name)
			d.Args[pick(d, p.Aliases...)] = given
		}
	}
}
