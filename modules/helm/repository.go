package helm

import (
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pyurl"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

func repositoryModule() *module.Module {
	return define(module.Spec{
		Name: "helm_repository", Summary: "Add or remove a repository of Helm charts.",
		Traits: module.Traits{Preview: module.PreviewSetting},
		Params: []module.Param{
			{Name: "repo_name", Aliases: []string{"name"}, Required: true, Doc: "Its name on this host."},
			{Name: "repo_url", Aliases: []string{"url"}, Doc: "Its address."},
			{Name: "repo_state", Aliases: []string{"state"}, Default: "present", Choices: []any{"present", "absent"}, Doc: "Whether it should be listed."},
			{Name: "repo_username", Aliases: []string{"username"}, Doc: "The user to log in as."},
			{Name: "repo_password", Aliases: []string{"password"}, Secret: true, Doc: "The user's password."},
			flag("pass_credentials", "Send them to other domains too."),
			flag("force_update", "Replace a repository of that name.", "force"),
			flag("insecure_skip_tls_verify", "Don't verify its certificate.", "skip_tls_certs_check"),
		},
		Rules: module.Rules{
			MutuallyExclusive: [][]string{{"context", "validate_certs"}},
			RequiredTogether:  [][]string{{"repo_username", "repo_password"}},
			RequiredIf:        []module.RequiredIf{{Param: "repo_state", Is: "present", Need: []string{"repo_url"}}},
		},
	}, runRepository)
}

func runRepository(c *client) (*value.Dict, error) {
	args, name := c.Args, c.Args.String("repo_name")
	if err := c.checkNames("repo_name", "repo_url"); err != nil {
		return nil, err
	}
	current, err := c.repository(name)
	var line *command
	switch absent := args.String("repo_state") == "absent"; {
	case err != nil:
		return nil, err
	case absent && current != nil:
		line = c.command("repo", "rm", name)
	case absent:
	case current == nil || args.Bool("force_update"):
		line = c.addingRepository()
	case current.Text("url") != args.String("repo_url"):
		return nil, module.Failf(nil, "Repository already have a repository named %s", name)
	}
	switch {
	case c.Check:
		setting := host.Setting{Name: name, Before: pyurl.Redact(current.Text("url"))}
		if args.String("repo_state") == "present" {
			setting.After = pyurl.Redact(args.String("repo_url"))
		}
		host.Preview(c.Host, setting)
		return value.DictOf("changed", line != nil), nil
	case line == nil:
		return value.DictOf("changed", false, "repo_name", name, "repo_url", args.Raw("repo_url")), nil
	}
	return c.change(line)
}

// repository gives nil for one that isn't listed.
func (c *client) repository(name string) (*value.Dict, error) {
	line := c.command("repo", "list", "--output=json")
	output, err := c.Host.Query(c.ctx, c.hostCommand(line))
	if strings.Contains(output.Stderr, "no repositories to show") { // older releases of helm take that for a failure
		return nil, err
	}
	if err := failure(line, output, err); err != nil {
		return nil, err
	}
	list, err := value.ParseJSON([]byte(output.Stdout))
	return named(list, name), err
}

func (c *client) addingRepository() *command {
	args := c.Args
	line := c.command("repo", "add", args.String("repo_name"), args.String("repo_url"))
	if args.Given("repo_username") && args.Given("repo_password") {
		line.add("--username="+args.String("repo_username"), "--password-stdin")
		line.input = strings.NewReader(args.String("repo_password"))
	}
	line.addIf(args.Bool("pass_credentials"), "--pass-credentials")
	line.addIf(args.Bool("force_update"), "--force-update")
	return line.addIf(args.Bool("insecure_skip_tls_verify"), "--insecure-skip-tls-verify")
}
