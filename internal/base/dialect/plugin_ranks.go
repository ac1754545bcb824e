package dialect

import (
	"path/filepath"
	"slices"
	"strings"
)

// shippedFunctions says in which file 2.9 has each of its filters and tests. Jinja's own are in none.
var shippedFunctions = []struct{ kind, file, names string }{
	{"filter", "core.py", `b64decode b64encode basename bool checksum combine comment dict2items dirname expanduser
		expandvars extract fileglob flatten from_json from_yaml from_yaml_all groupby hash items2dict mandatory md5
		password_hash quote random random_mac realpath regex_escape regex_findall regex_replace regex_search relpath sha1
		shuffle splitext strftime subelements ternary to_datetime to_json to_nice_json to_nice_yaml to_uuid to_yaml
		type_debug win_basename win_dirname win_splitdrive`},
	{"filter", "ipaddr.py", `cidr_merge hwaddr ip4_hex ipaddr ipmath ipsubnet ipv4 ipv6 ipwrap macaddr network_in_network
		network_in_usable next_nth_usable nthhost previous_nth_usable reduce_on_network slaac`},
	{"filter", "json_query.py", "json_query"},
	{"filter", "k8s.py", "k8s_config_resource_name"},
	{"filter", "mathstuff.py", `combinations difference human_readable human_to_bytes intersect log max min permutations
		pow product rekey_on_member root symmetric_difference union unique zip zip_longest`},
	{"filter", "urls.py", "urldecode"},
	{"filter", "urlsplit.py", "urlsplit"},
	{"test", "core.py", `all any change changed failed failure finished match reachable regex search skip skipped started
		succeeded success successful unreachable version version_compare`},
	{"test", "files.py", `abs directory exists file is_abs is_dir is_file is_link is_mount is_same_file link link_exists
		mount same_file`},
	{"test", "mathstuff.py", "contains isnan issubset issuperset nan subset superset"},
}

// PluginOverrides reports whether the plugin in a project's file wins over the built-in one of the same name.
func (t Templates) PluginOverrides(kind, name, path string) bool {
	if !t.PluginsRankByFile {
		return true
	}
	for _, shipped := range shippedFunctions {
		if shipped.kind == kind && slices.Contains(strings.Fields(shipped.names), name) {
			return filepath.Base(path) <= shipped.file
		}
	}
	return true
}
