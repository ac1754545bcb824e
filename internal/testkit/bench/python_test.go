//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func withPlugins(tasks string) workload {
	return workload{
		"hosts.ini": "localhost ansible_connection=local ansible_python_interpreter='{{ ansible_playbook_python }}'\n",
		"site.yml":  "- hosts: all\n  gather_facts: false\n  tasks:\n" + tasks,
		// The plugins lie beside the playbook, because a workload has no folders.
		"ansible.cfg": "[defaults]\nlibrary = .\nfilter_plugins = .\n",
		"greet.py": `from ansible.module_utils.basic import AnsibleModule
if __name__ == "__main__":
    module = AnsibleModule({"name": {}})
    module.exit_json(greeting="hello " + module.params["name"])
`,
		"same.py": "class FilterModule:\n    def filters(self):\n        return {'same': lambda v: v}\n",
	}
}

// BenchmarkPython shows what the bridge costs.
func BenchmarkPython(b *testing.B) {
	peer := ansiblePlaybook()
	if peer == nil {
		b.Skip("the bridge needs Ansible: set ANSIBLE to its bin folder")
	}
	b.Setenv("PATH", filepath.Dir(peer[0])+string(filepath.ListSeparator)+os.Getenv("PATH"))
	b.Run("module loop", func(b *testing.B) {
		w := withPlugins("    - {greet: {name: 'n{{ item }}'}, loop: '{{ range(50) | list }}'}\n")
		own := goplay(b, w)
		b.ReportMetric(own.seconds*1000, "ms")
		b.ReportMetric(measure(b, w, 1, peer).seconds/own.seconds, "times-Ansible")
	})
	b.Run("filter", func(b *testing.B) {
		const calls = 10_000
		seconds := func(n int) float64 {
			return goplay(b, withPlugins(fmt.Sprintf("    - set_fact: {n: \"{{ range(%d) | map('same') | sum }}\"}\n", n))).seconds
		}
		b.ReportMetric((seconds(calls+1)-seconds(1))/calls*1e6, "µs/call")
	})
}
