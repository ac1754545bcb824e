//go:build e2e

package plangen

func presence(d *drawing) any { return d.pick("present", "present", "absent") }

// ownRecipes draw what modgen doesn't: further modules, secrets, and commands that change what they don't name.
var ownRecipes = map[string]func(d *drawing) object{
	"secret": func(d *drawing) object {
		text, file := d.pick("{{ vault_word }}", "{{ lookup('env', 'WORD') }}", "{{ extra_word }}", "plain"), d.pick(work+"/private", work+"/public", work+"/new")
		return d.pick(
			object{"copy": object{"dest": file, "content": text}},
			object{"copy": object{"dest": work + "/new", "src": file, "remote_src": true}},
			object{"lineinfile": object{"path": file, "regexp": d.pick("^other", "^key"), "line": text, "create": true}},
			object{"replace": object{"path": file, "regexp": "key|1", "replace": text}},
			object{"file": object{"path": file, "mode": d.pick("0644", "0600")}},
			object{"cron": object{"name": "job", "job": text}},
			object{"user": object{"name": "tester", "comment": text}},
			object{"command": object{"argv": []any{"true", text}}},
			object{"iptables": object{"chain": "FORWARD", "jump": "ACCEPT", "comment": text}},
			object{"sysctl": object{"name": "net.ipv4.ip_default_ttl", "value": text, "reload": false}},
			object{"assert": object{"that": "false", "fail_msg": text}},
		).(object)
	},
	"meddler": func(d *drawing) object {
		d.setUp("printf '#!/bin/sh\\necho other=2 >>" + work + "/public\\n' >/usr/local/bin/meddle; chmod 755 /usr/local/bin/meddle")
		return object{"command": "meddle", "changed_when": d.pick(true, false)}
	},
	"alternatives": func(d *drawing) object {
		if d.chance(50) {
			d.setUp("update-alternatives --install /usr/local/bin/drawn drawn /bin/true 10")
		}
		return object{"alternatives": object{
			"name": "drawn", "link": "/usr/local/bin/drawn", "path": d.pick("/bin/true", "/bin/false"), "state": d.pick("selected", "present", "absent", "auto"),
		}}
	},
	"debconf": func(d *drawing) object {
		return object{"debconf": object{"name": "drawn", "question": d.pick("drawn/a", "drawn/b"), "vtype": "string", "value": d.pick("one", "two")}}
	},
	"deb822_repository": func(d *drawing) object {
		return object{"deb822_repository": object{"name": "drawn", "uris": "file:/srv/apt", "suites": "./", "trusted": true, "state": presence(d)}}
	},
	"dpkg_selections": func(d *drawing) object {
		d.setUp("dpkg -i /srv/apt/hello_*.deb")
		return object{"dpkg_selections": object{"name": "hello", "selection": d.pick("hold", "install")}}
	},
	"firewalld": func(d *drawing) object {
		return object{"firewalld": object{"service": d.pick("http", "ssh"), "state": d.pick("enabled", "disabled"), "permanent": true, "offline": true}}
	},
	"hostname": func(d *drawing) object {
		return object{"hostname": object{"name": d.pick("h1", "other"), "use": "alpine"}}
	},
	"iptables": func(d *drawing) object {
		if d.chance(50) {
			d.setUp("iptables -A FORWARD -p tcp --dport 80 -j ACCEPT")
		}
		rule := object{"chain": "FORWARD", "protocol": "tcp", "destination_port": d.pick("80", "http", "81"), "jump": "ACCEPT", "state": presence(d)}
		return object{"iptables": d.pick(rule, rule, rule, object{"chain": "FORWARD", "flush": true}, object{"chain": "FORWARD", "policy": d.pick("DROP", "ACCEPT")},
			object{"chain": "DRAWN", "chain_management": true, "state": presence(d)})}
	},
	"locale_gen": func(d *drawing) object {
		return object{"locale_gen": object{"name": d.pick("fo_FO", "en_US", "none"), "state": presence(d)}}
	},
	"package_facts": func(*drawing) object { return object{"package_facts": object{}} },
	"pam_limits": func(d *drawing) object {
		return object{"pam_limits": object{"domain": d.pick("app", "admin"), "limit_type": "soft", "limit_item": "nofile", "value": d.pick("1024", "4096")}}
	},
	"timezone": func(d *drawing) object { return object{"timezone": object{"name": d.pick("Etc/UTC", "Europe/Oslo")}} },
	"ufw": func(d *drawing) object {
		if d.chance(40) {
			d.setUp("ufw allow 80/tcp")
		}
		return object{"ufw": object{"rule": d.pick("allow", "deny"), "port": d.pick("80", "81"), "proto": "tcp", "delete": d.chance(30)}}
	},
}
