package sshconfig

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

func renamedOption(name string) (string, bool) {
	switch name {
	case "challengeresponseauthentication":
		return "kbdinteractiveauthentication", true
	case "pubkeyacceptedkeytypes":
		return "pubkeyacceptedalgorithms", true
	}
	return name, false
}

// checkSupport refuses each option that the native client would have to ignore, to the user's cost.
func (c *Config) checkSupport() {
	for _, name := range slices.Sorted(maps.Keys(c.options)) {
		if c.Has(name) && !c.supports(name) {
			c.refuse("the option %s", name)
		}
	}
}

func (c *Config) supports(name string) bool {
	is := func(words ...string) bool { return slices.Contains(words, c.Word(name, "")) }
	switch name {
	// Honoured.
	case "hostname", "user", "port", "bindaddress", "proxyjump", "proxycommand", "forwardagent", "identityagent",
		"identityfile", "certificatefile", "preferredauthentications", "setenv", "hostkeyalias", "userknownhostsfile",
		"globalknownhostsfile", "ciphers", "macs", "kexalgorithms", "hostkeyalgorithms", "pubkeyacceptedalgorithms",
		"casignaturealgorithms", "ignoreunknown", "sendenv":
		return true
	case "batchmode", "identitiesonly", "hashknownhosts", "passwordauthentication", "pubkeyauthentication",
		"kbdinteractiveauthentication", "nohostauthenticationforlocalhost", "gssapiauthentication":
		return is("yes", "no")
	case "connecttimeout", "connectionattempts", "serveraliveinterval", "serveralivecountmax", "numberofpasswordprompts",
		"requiredrsasize":
		_, err := strconv.ParseUint(c.Text(name, ""), 10, 31)
		return err == nil
	case "addressfamily":
		return is("any", "inet", "inet6")
	case "stricthostkeychecking":
		return is("yes", "no", "off", "ask", "accept-new")
	// Without effect on a task: comforts, tuning, and what belongs to an option that is refused when it is on.
	case "compression", "compressionlevel", "controlmaster", "controlpersist", "loglevel", "logverbose", "syslogfacility",
		"tcpkeepalive", "ipqos", "rekeylimit", "escapechar", "enableescapecommandline", "visualhostkey", "fingerprinthash",
		"updatehostkeys", "addkeystoagent", "usekeychain", "useroaming", "protocol", "requesttty", "obscurekeystroketiming",
		"warnweakcrypto", "forwardx11trusted", "forwardx11timeout", "xauthlocation", "exitonforwardfailure", "gatewayports",
		"clearallforwardings", "streamlocalbindunlink", "streamlocalbindmask", "gssapidelegatecredentials",
		"gssapikexalgorithms", "gssapitrustdns", "hostbasedacceptedalgorithms", "canonicaldomains", "canonicalizemaxdots",
		"canonicalizefallbacklocal", "canonicalizepermittedcnames", "localcommand", "rsaauthentication":
		return true
	case "controlpath": // a master that is already open may hold a login that took a second factor
		info, err := os.Stat(c.Path(c.Text(name, "")))
		return err != nil || info.Mode().Type() != fs.ModeSocket
	case "forwardx11", "canonicalizehostname", "checkhostip", "verifyhostkeydns", "hostbasedauthentication", "tunnel",
		"gssapikeyexchange", "permitlocalcommand", "proxyusefdpass", "pkcs11provider", "remotecommand", "knownhostscommand",
		"revokedhostkeys", "stdinnull", "forkafterauthentication":
		return is("no", "none")
	}
	return MatchList(name, strings.Split(c.Word("ignoreunknown", ""), ","))
}
