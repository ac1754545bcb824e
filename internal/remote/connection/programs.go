package connection

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/remote/transport"
)

// words is a list that can be compared. No argument or variable can hold a zero byte.
type words string

func joined(list ...[]string) words { return words(strings.Join(slices.Concat(list...), "\x00")) }

func (w words) list() []string {
	if w == "" {
		return nil
	}
	return strings.Split(string(w), "\x00")
}

// programRoute is a connection that is made by running a program: see transport.Program.
type programRoute struct {
	prefix, terminalPrefix, env words
	remote                      bool
}

func (r programRoute) Open(context.Context, Destination, *Pool) (transport.Link, error) {
	link := &transport.Program{
		Prefix: r.prefix.list(), TerminalPrefix: r.terminalPrefix.list(), Env: r.env.list(),
		Timeout: transport.DefaultSilenceLimit, Remote: r.remote,
	}
	if _, err := exec.LookPath(link.Prefix[0]); err != nil {
		return nil, fmt.Errorf("%s command not found in PATH", link.Prefix[0])
	}
	return link, nil
}

// programDestination leaves the route and the user to its caller.
func programDestination(kind, address string, t *Target, o *options) Destination {
	if strings.HasPrefix(address, "-") {
		o.fail(fmt.Errorf("%s would take the name %q for an option", kind, address))
	}
	return Destination{Kind: kind, Address: address, Timeout: t.timeout()}
}

func resolveDocker(t *Target) (Destination, error) {
	o, s := t.options(), t.settings()
	d := programDestination("docker", o.text(t.Name, "ansible_docker_host", "ansible_host"), t, o)
	d.User = o.text(t.remoteUser(), "ansible_docker_user", "ansible_user")
	d.Timeout = time.Duration(s.Int("docker.container_timeout")) * time.Second
	flags := flagIf("--workdir", s.Text("docker.working_dir"))
	if s.Bool("docker.privileged") {
		flags = append(flags, "--privileged")
	}
	program := append([]string{"docker"}, o.split("docker_extra_args", s.Text("docker.docker_extra_args"))...)
	d.Route = containerExec(d, program, flags, o.dict("ansible_docker_extra_env"))
	return d, cmp.Or(o.err, s.Err())
}

func resolvePodman(t *Target) (Destination, error) {
	o, s := t.options(), t.settings()
	s.Refuse("podman.container_timeout")
	d := programDestination("podman", o.text(t.Name, "ansible_podman_host", "ansible_host"), t, o)
	d.User = o.text(t.remoteUser(), "ansible_user")
	program := []string{cmp.Or(s.Text("podman.podman_executable"), "podman")}
	program = append(program, o.split("podman_extra_args", s.Text("podman.podman_extra_args"))...)
	flags := flagIf("--workdir", o.text("", "ansible_podman_working_directory"))
	d.Route = containerExec(d, program, flags, o.dict("ansible_podman_extra_env"))
	return d, cmp.Or(o.err, s.Err())
}

func resolveKubectl(t *Target) (Destination, error) {
	o, s := t.options(), t.settings()
	s.Refuse("kubectl.kubectl_token", "kubectl.kubectl_password")
	pod := cmp.Or(o.text(os.Getenv("K8S_AUTH_POD"), "ansible_kubectl_pod"), o.text(t.Name, "ansible_host"))
	d := programDestination("kubectl", pod, t, o)
	d.Route = kubectlExec(pod, o)
	return d, cmp.Or(o.err, s.Err())
}

func resolveChroot(t *Target) (Destination, error) {
	o, s := t.options(), t.settings()
	s.Refuse("chroot.executable")
	d := programDestination("chroot", o.text(t.Name, "ansible_chroot_host", "ansible_host"), t, o)
	executable := cmp.Or(s.Text("chroot.chroot_exe"), "chroot")
	d.Route = chrootRoute{programRoute{prefix: joined([]string{executable, d.Address})}}
	return d, cmp.Or(o.err, s.Err())
}

type chrootRoute struct{ programRoute }

func (r chrootRoute) Open(ctx context.Context, to Destination, pool *Pool) (transport.Link, error) {
	if info, err := os.Stat(to.Address); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", to.Address)
	}
	return r.programRoute.Open(ctx, to, pool)
}

func (o *options) split(name, text string) []string {
	list, err := splitArguments(name, text)
	if err != nil {
		o.fail(err)
	}
	return list
}

func flagIf(flag, text string) []string {
	if text == "" {
		return nil
	}
	return []string{flag + "=" + text}
}

func containerExec(d Destination, program, flags []string, env *value.Dict) programRoute {
	flags = append(flags, flagIf("--user", d.User)...)
	for name, text := range env.Named() {
		flags = append(flags, "--env="+name+"="+value.Str(text))
	}
	return programRoute{
		prefix:         joined(program, []string{"exec", "-i"}, flags, []string{d.Address}),
		terminalPrefix: joined(program, []string{"exec", "-i", "-t", "--detach-keys="}, flags, []string{d.Address}),
	}
}

func kubectlExec(pod string, o *options) programRoute {
	flag := func(flag, variable string, names ...string) []string {
		return flagIf(flag, o.text(os.Getenv("K8S_AUTH_"+variable), names...))
	}
	program := slices.Concat([]string{"kubectl"},
		flag("--kubeconfig", "KUBECONFIG", "ansible_kubectl_config", "ansible_kubectl_kubeconfig"),
		flag("--context", "CONTEXT", "ansible_kubectl_context"),
		flag("--namespace", "NAMESPACE", "ansible_kubectl_namespace"),
		flagIf("--server", o.text(cmp.Or(os.Getenv("K8S_AUTH_SERVER"), os.Getenv("K8S_AUTH_HOST")), "ansible_kubectl_server", "ansible_kubectl_host")),
		flag("--username", "USERNAME", "ansible_kubectl_user", "ansible_kubectl_username"),
		flag("--client-certificate", "CERT_FILE", "ansible_kubectl_client_cert", "ansible_kubectl_cert_file"),
		flag("--client-key", "KEY_FILE", "ansible_kubectl_client_key", "ansible_kubectl_key_file"),
		flag("--certificate-authority", "SSL_CA_CERT", "ansible_kubectl_ca_cert", "ansible_kubectl_ssl_ca_cert"),
		o.split("kubectl_extra_args", o.text(os.Getenv("K8S_AUTH_EXTRA_ARGS"), "ansible_kubectl_extra_args")))
	verifies, known := value.AsBool(os.Getenv("K8S_AUTH_VERIFY_SSL"))
	if !o.flag(verifies || !known || os.Getenv("K8S_AUTH_VERIFY_SSL") == "", "ansible_kubectl_validate_certs", "ansible_kubectl_verify_ssl") {
		program = append(program, "--insecure-skip-tls-verify=true")
	}
	target := slices.Concat(flag("--container", "CONTAINER", "ansible_kubectl_container"), []string{pod, "--"})
	var env []string
	for name, text := range o.dict("ansible_kubectl_local_env_vars").Named() {
		env = append(env, name+"="+value.Str(text))
	}
	return programRoute{
		prefix:         joined(program, []string{"exec", "-i"}, target),
		terminalPrefix: joined(program, []string{"exec", "-i", "-t"}, target),
		env:            joined(env),
		remote:         true,
	}
}
