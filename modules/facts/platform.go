package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/modules/internal/inspect"
	"goplay/modules/internal/osinfo"
)

func platformFacts(s *survey) *value.Dict {
	u := s.uname
	fqdn := osinfo.QualifiedName(s.ctx, s.Host, u.Node)
	hostname, _, _ := strings.Cut(u.Node, ".")
	_, domain, _ := strings.Cut(fqdn, ".")
	facts := value.DictOf("system", u.System, "kernel", u.Release, "kernel_version", u.Version, "machine", u.Machine)
	if python := s.python(); python != nil {
		facts.Set("python_version", python.text)
	}
	bits := s.userspaceBits()
	facts.Set("fqdn", fqdn).Set("hostname", hostname).Set("nodename", u.Node).Set("domain", domain)
	facts.Set("userspace_bits", bits).Set("architecture", u.Machine)
	if intel32 := fnmatch.Match("i[3-6]86", u.Machine); intel32 || u.Machine == "x86_64" {
		if intel32 {
			facts.Set("architecture", "i386")
		}
		facts.Set("userspace_architecture", map[string]string{"32": "i386", "64": "x86_64"}[bits])
	}
	if id := cmp.Or(s.Text("/var/lib/dbus/machine-id"), s.Text("/etc/machine-id")); id != "" {
		facts.Set("machine_id", inspect.Lines(id)[0])
	}
	return facts
}

// userspaceBits goes by the shell, since a static agent of either width runs on a 64-bit kernel.
func (s *survey) userspaceBits() string {
	if shell, err := s.Host.Open("/bin/sh"); err == nil {
		defer func() { _ = shell.Close() }()
		var header [5]byte
		if _, err := shell.ReadAt(header[:], 0); err == nil && string(header[:4]) == "\x7fELF" {
			return strconv.Itoa(32 * int(header[4]))
		}
	}
	return strconv.Itoa(strconv.IntSize)
}

func distributionFacts(s *survey) *value.Dict {
	d := s.distribution()
	if s.uname.System != "Linux" {
		return value.DictOf("distribution", s.uname.System, "distribution_release", s.uname.Release,
			"distribution_version", s.uname.Version, "os_family", s.uname.System)
	}
	d = s.completedByLSB(d)
	facts := value.DictOf("distribution", d.Name, "distribution_release", d.Release, "distribution_version", d.Version,
		"distribution_major_version", d.Major)
	for _, optional := range [][2]string{
		{"file_path", d.File}, {"file_variety", d.Variety}, {"file_search_string", d.Marker}, {"minor_version", d.Minor},
	} {
		if optional[1] != "" {
			facts.Set("distribution_"+optional[0], optional[1])
		}
	}
	if d.File != "" && !d.Unparsed {
		facts.Set("distribution_file_parsed", true)
	}
	return facts.Set("os_family", d.Family)
}

// completedByLSB asks lsb_release for what the release files leave open, as on a rolling distribution.
func (s *survey) completedByLSB(d osinfo.Distribution) osinfo.Distribution {
	if d.Version != osinfo.Unknown && d.Release != osinfo.Unknown {
		return d
	}
	if _, installed := s.Host.LookPath("lsb_release"); !installed {
		return d
	}
	fields := s.lsbFields()
	version, codename := fields[2], fields[3]
	if d.Version == osinfo.Unknown && version != "" {
		d.Version = version
		d.Major, _, _ = strings.Cut(version, ".")
	}
	if d.Release == osinfo.Unknown && codename != "" {
		d.Release = codename
	}
	return d
}

func packageManagerFacts(s *survey) *value.Dict {
	return value.DictOf("pkg_mgr", osinfo.PackageManager(s.Host, s.distribution()))
}

func serviceManagerFacts(s *survey) *value.Dict {
	return value.DictOf("service_mgr", osinfo.ServiceManager(s.Host))
}

func lsbFacts(s *survey) *value.Dict {
	lsb := value.NewDict(5)
	for i, text := range s.lsbFields() {
		if text != "" {
			lsb.Set([]string{"id", "description", "release", "codename"}[i], text)
		}
	}
	if release := lsb.Text("release"); release != "" {
		major, _, _ := strings.Cut(release, ".")
		lsb.Set("major_release", major)
	}
	return value.DictOf("lsb", lsb)
}

// lsbFields gives what lsb_release would print. That is a Python program or a long shell script, so it is only
// started where its answer isn't plain from the files that it reads.
func (s *survey) lsbFields() [4]string {
	file := s.Assignments("/etc/lsb-release")
	fields := [4]string{file["DISTRIB_ID"], file["DISTRIB_DESCRIPTION"], file["DISTRIB_RELEASE"], file["DISTRIB_CODENAME"]}
	program, found := s.Host.LookPath("lsb_release")
	if !found {
		return fields
	}
	if strings.Contains(s.Text(program), "LSB_OS_RELEASE") { // the variant that knows os-release alone
		release := osinfo.OSRelease(s.Files)
		id := cmp.Or(release["ID"], "linux")
		if id = strings.ToUpper(id[:1]) + id[1:]; strings.EqualFold(id, release["NAME"]) {
			id = release["NAME"]
		}
		known := func(key string) string { return cmp.Or(release[key], "n/a") }
		return [4]string{id, known("PRETTY_NAME"), known("VERSION_ID"), known("VERSION_CODENAME")}
	}
	if !slices.Contains(fields[:], "") {
		return fields
	}
	if out, ok := s.output(program, "-a"); ok {
		for i, label := range []string{"Distributor ID:", "Description:", "Release:", "Codename:"} {
			text, _ := inspect.After(out, label)
			fields[i] = strings.Trim(text, `"'\`)
		}
	}
	return fields
}
