package postgresql

import (
	"cmp"
	"context"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/databases/internal/dumpfile"
	"goplay/modules/databases/internal/planned"
	"goplay/modules/internal/hostfs"
)

// archiveFormats maps an extension to pg_restore's name for the format. pg_dump takes its first letter.
var archiveFormats = map[string]string{".tar": "Tar", ".pgc": "Custom", ".dir": "Directory"}

func isTransfer(args module.Args) bool {
	return args.String("state") == "dump" || args.String("state") == "restore"
}

// dump is a file, and the way to its server.
type dump struct {
	*module.Call
	login                    settings
	file, format, compressor string
}

// transfer dumps or restores with PostgreSQL's own programs. As in Ansible, check mode reports no change.
func transfer(ctx context.Context, call *module.Call) (*value.Dict, error) {
	name := call.Args.String("db")
	if call.Check {
		planned.Unknown(call)
		return value.DictOf("changed", false, "db", name, "executed_commands", value.NewList()), nil
	}
	d := &dump{Call: call, login: taskSettings(call, name), file: cmp.Or(call.Args.String("target"), pypath.Abs(name+".sql"))}
	_, extension := pypath.SplitExt(d.file)
	d.format = archiveFormats[extension]
	if extension != ".zst" { // to Ansible's PostgreSQL module that is a plain file
		d.compressor = dumpfile.Compressor(d.file)
	}
	build := d.restoring
	if call.Args.String("state") == "dump" {
		build = d.dumping
	}
	pipeline, err := build()
	if err != nil {
		return nil, err
	}
	output, err := pipeline.Run(ctx, call.Host, host.Command{Env: d.environment()})
	if err != nil {
		return nil, err
	}
	if output.Code != 0 {
		return nil, module.Failf(value.DictOf("stdout", output.Stdout, "rc", output.Code, "cmd", pipeline.String()), "%s", output.Stderr)
	}
	result := value.DictOf("changed", true, "msg", output.Stdout, "stderr", output.Stderr, "rc", 0,
		"cmd", pipeline.String(), "executed_commands", []string{pipeline.String()})
	return result.Update(deprecations(call.Args)), nil
}

// environment carries the password, which must stay out of the arguments, and what the task asks of TLS.
func (d *dump) environment() (env []string) {
	for _, name := range []string{"password", "sslmode", "sslrootcert", "sslcert", "sslkey"} {
		isDefault := name == "sslmode" && d.login[name] == "prefer"
		if d.login[name] != "" && !isDefault {
			env = append(env, variables[name]+"="+d.login[name])
		}
	}
	return env
}

// command starts a program's line, with the database's name after the prefix.
func (d *dump) command(program, prefix string) ([]string, error) {
	path, err := module.Require(d.Host, program)
	name := d.Args.String("db")
	if strings.HasPrefix(name, "-") {
		prefix = "--dbname="
	}
	words := []string{shlex.Quote(path), prefix + shlex.Quote(name)}
	for _, option := range [][2]string{{"--host=", "host"}, {"--port=", "port"}, {"--username=", "user"}} {
		if text := d.login[option[1]]; text != "" {
			words = append(words, option[0]+shlex.Quote(text))
		}
	}
	return words, err
}

func (d *dump) withRole(words []string) []string {
	if role := d.Args.String("session_role"); role != "" {
		return append(words, "--role="+shlex.Quote(role))
	}
	return words
}

// line ends the words with the shell text of these parameters.
func (d *dump) line(words []string, params ...string) string {
	for _, param := range params {
		if text := strings.TrimSpace(d.Args.String(param)); text != "" {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}

func (d *dump) dumping() (dumpfile.Pipeline, error) {
	words, err := d.command("pg_dump", "")
	if err != nil {
		return dumpfile.Pipeline{}, err
	}
	if d.format != "" {
		words = append(words, "--format="+strings.ToLower(d.format[:1]))
	}
	line := d.line(d.withRole(words), "dump_extra_args", "target_opts")
	if d.compressor == "" && strings.Contains(line, " --format=d") { // the extra arguments may ask for a folder too
		return dumpfile.Pipeline{Sink: line + " -f " + shlex.Quote(d.file)}, nil
	}
	if _, found := d.Host.LookPath("pigz"); found && d.compressor == "gzip" {
		d.compressor = "pigz"
	}
	return dumpfile.Writing(d.Host, line, d.compressor, d.file)
}

func (d *dump) restoring() (dumpfile.Pipeline, error) {
	program := "psql"
	if d.format != "" {
		program = "pg_restore"
	}
	words, err := d.command(program, "--dbname=")
	if err != nil {
		return dumpfile.Pipeline{}, err
	}
	if strings.HasSuffix(d.file, ".sql") {
		words = append(words, "--file="+shlex.Quote(d.file))
	} else if d.format != "" {
		words = d.withRole(append(words, "--format="+d.format))
	}
	line := d.line(words, "target_opts")
	switch {
	case d.compressor != "":
	case d.format == "Custom" || hostfs.IsDir(d.Host, d.file) && d.format != "": // these are read out of order
		return dumpfile.Pipeline{Sink: line + " " + shlex.Quote(d.file)}, nil
	case strings.Contains(line, " --file="):
		return dumpfile.Pipeline{Sink: line}, nil
	}
	return dumpfile.Reading(d.Host, line, d.compressor, d.file)
}
