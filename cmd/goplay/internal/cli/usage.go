package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// switchValues is what pflag writes after each flag that takes no value. Ansible's take none.
const switchValues = "[=true|false]"

// showSwitchesPlainly keeps switchValues out of the help of root and its commands. A template could do that too, but
// would keep the linker from dropping unused methods.
func showSwitchesPlainly(root *cobra.Command) {
	standard := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		var usage strings.Builder
		out := cmd.OutOrStderr()
		cmd.SetOut(&usage)
		defer cmd.SetOut(out)
		if err := standard(cmd); err != nil {
			return err
		}
		_, err := io.WriteString(out, strings.ReplaceAll(usage.String(), switchValues, strings.Repeat(" ", len(switchValues))))
		return err
	})
}
