// Package osinfo recognises a host's distribution, and the managers of its packages and services.
package osinfo

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/inspect"
)

// Distribution holds the distribution facts. Version, Major and Release are "NA" where unknown; the rest is empty.
type Distribution struct {
	Name, Family                   string
	Version, Major, Minor, Release string
	// File is the release file that settled the name, and Variety is that file's kind.
	File, Variety string
	// Marker is the text in File that gave the name away, where that is how it was recognised.
	Marker string
	// Unparsed says that the mere presence of File was enough.
	Unparsed bool
}

const (
	osReleaseFile = "/etc/os-release"
	// Unknown stands for a version or a release that no file gives.
	Unknown = "NA"
)

var dottedVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(\.\d+)+`) })

// OSRelease reads os-release(5).
func OSRelease(files inspect.Files) map[string]string {
	if release := files.Assignments(osReleaseFile); len(release) > 0 {
		return release
	}
	return files.Assignments("/usr/lib/os-release")
}

// Detect recognises the distribution from its release files.
func Detect(h host.Host) Distribution {
	files := inspect.Files{Host: h}
	release := OSRelease(files)
	d := Distribution{Name: capitalised(release["ID"]), Version: release["VERSION_ID"], Release: codename(release)}
	switch {
	case d.fromVendorFile(files, release):
	case d.fromOSRelease(files, release):
	case release["NAME"] != "":
		d.Name, d.File, d.Variety = release["NAME"], osReleaseFile, Unknown
		d.Version = cmp.Or(d.Version, release["VERSION"])
	}
	d.Name, d.Version = cmp.Or(d.Name, "OtherLinux"), cmp.Or(d.Version, Unknown)
	if d.Major == "" {
		d.Major, _, _ = strings.Cut(d.Version, ".")
	}
	d.Family = familyOf(d.Name)
	return d
}

func capitalised(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + strings.ToLower(text[1:])
}

// codename falls back on the word that VERSION gives in brackets or after a comma.
func codename(release map[string]string) string {
	for _, key := range []string{"VERSION_CODENAME", "UBUNTU_CODENAME"} {
		if name, ok := release[key]; ok {
			return name
		}
	}
	return cmp.Or(nameInVersion(release["VERSION"]), Unknown)
}

func nameInVersion(version string) string {
	start := strings.IndexAny(version, "(,")
	if start < 0 {
		return ""
	}
	name, _, _ := strings.Cut(version[start+1:], ")")
	if strings.ContainsAny(name, "0123456789") {
		return ""
	}
	return strings.TrimSpace(name)
}

// fromVendorFile recognises the distributions that have a release file of their own.
func (d *Distribution) fromVendorFile(files inspect.Files, release map[string]string) bool {
	for _, vendor := range []struct{ file, variety, marker string }{
		{"/etc/altlinux-release", "Altlinux", "ALT"},
		{"/etc/oracle-release", "OracleLinux", "Oracle Linux"},
		{"/etc/slackware-version", "Slackware", ""},
		{"/etc/centos-release", "CentOS", ""},
		{"/etc/redhat-release", "RedHat", "Red Hat"},
		{"/etc/openwrt_release", "OpenWrt", ""},
		{"/etc/alpine-release", "Alpine", ""},
		{"/etc/gentoo-release", "Gentoo", ""},
	} {
		text := files.Text(vendor.file)
		if text == "" || vendor.variety == "CentOS" && !strings.Contains(text, "CentOS Stream") {
			continue
		}
		d.File, d.Variety, d.Name = vendor.file, vendor.variety, vendor.variety
		if vendor.marker != "" && strings.Contains(text, vendor.marker) {
			d.Marker = vendor.marker
		} else if vendor.marker != "" {
			d.Name = inspect.Field(text, 0)
		}
		d.readVendorVersion(text, release)
		return true
	}
	if files.Exists("/etc/arch-release") {
		d.Name, d.File, d.Variety, d.Unparsed = "Archlinux", "/etc/arch-release", "Archlinux", true
		return true
	}
	return false
}

func (d *Distribution) readVendorVersion(text string, release map[string]string) {
	written := dottedVersion().FindString(text)
	switch {
	case d.Variety == "Alpine":
		d.Version = text
	case d.Variety == "CentOS":
		d.Release = "Stream"
		return
	case d.Variety == "OpenWrt":
		d.Version = cmp.Or(d.Version, written)
		return
	case d.Name == "CentOS" && written != "":
		// Its os-release has the major version alone, and its own file adds a build number.
		d.Version = strings.Join(strings.Split(written, ".")[:2], ".")
	case d.Version == "":
		d.Version = written
	}
	if _, stated := release["VERSION_CODENAME"]; !stated && d.Release == Unknown {
		d.Release = cmp.Or(nameInVersion(text), Unknown)
	}
}

// fromOSRelease recognises the families that os-release alone describes.
func (d *Distribution) fromOSRelease(files inspect.Files, release map[string]string) bool {
	text := files.Text(osReleaseFile)
	switch {
	case strings.Contains(text, "Amazon"):
		d.Name, d.Variety = "Amazon", "Amazon"
		_, minor, _ := strings.Cut(d.Version, ".")
		d.Minor = cmp.Or(minor, Unknown)
	case strings.Contains(text, "Arch Linux"):
		d.Name, d.Variety = "Archlinux", "Archlinux"
	case strings.Contains(strings.ToLower(text), "suse"):
		d.Variety = "SUSE"
		d.readSUSE(files, release, strings.ToLower(text))
	case d.readDebian(files, text):
		d.Variety = "Debian"
	case release["ID"] == "flatcar":
		d.Variety = "Flatcar"
	default:
		return false
	}
	d.File = osReleaseFile
	return true
}

func (d *Distribution) readSUSE(files inspect.Files, release map[string]string, text string) {
	d.Name = release["NAME"]
	_, servicePack, _ := strings.Cut(d.Version, ".")
	switch {
	case strings.Contains(text, "open"):
		d.Release = servicePack
	case strings.Contains(text, "enterprise"):
		d.Release = cmp.Or(servicePack, "0")
	}
	if strings.HasSuffix(files.Link("/etc/products.d/baseproduct"), "SLES_SAP.prod") {
		d.Name = "SLES_SAP"
	}
}

func (d *Distribution) readDebian(files inspect.Files, text string) bool {
	if strings.Contains(text, "Debian") || strings.Contains(text, "Raspbian") {
		precise := files.Text("/etc/debian_version")
		if d.Version = cmp.Or(d.Version, precise); precise != "" && dottedVersion().FindString(precise) == precise {
			d.Minor = strings.Split(precise, ".")[1]
			if d.Name == "Debian" {
				d.Version = precise
			}
		}
		d.Name = "Debian"
		return true
	}
	for _, derived := range [][2]string{
		{"Ubuntu", "Ubuntu"}, {"SteamOS", "SteamOS"}, {"Kali", "Kali"}, {"Parrot", "Parrot"}, {"Devuan", "Devuan"},
		{"Cumulus", "Cumulus Linux"}, {"Mint", "Linux Mint"}, {"UOS", "Uos"}, {"Deepin", "Deepin"},
	} {
		if strings.Contains(text, derived[0]) {
			d.Name = derived[1]
			return true
		}
	}
	return false
}

func familyOf(name string) string {
	switch name {
	case "RHEL", "Fedora", "CentOS", "Scientific", "SLC", "Ascendos", "CloudLinux", "PSBM", "OracleLinux", "OVS", "OEL",
		"Amazon", "Virtuozzo", "XenServer", "Alibaba", "EulerOS", "openEuler", "AlmaLinux", "Rocky", "TencentOS",
		"EuroLinux", "Kylin Linux Advanced Server", "MIRACLE":
		return "RedHat"
	case "Ubuntu", "Raspbian", "Neon", "KDE neon", "Linux Mint", "SteamOS", "Devuan", "Kali", "Cumulus Linux", "Pop!_OS",
		"Parrot", "Pardus GNU/Linux", "Uos", "Deepin", "OSMC":
		return "Debian"
	case "SuSE", "SLES", "SLED", "openSUSE", "openSUSE Tumbleweed", "SLES_SAP", "SUSE_LINUX", "openSUSE Leap",
		"ALP-Dolomite", "SL-Micro", "openSUSE MicroOS":
		return "Suse"
	case "Antergos", "Manjaro":
		return "Archlinux"
	case "Mandriva":
		return "Mandrake"
	case "Funtoo":
		return "Gentoo"
	case "Clear Linux OS", "Clear Linux Mix":
		return "ClearLinux"
	}
	return name
}
