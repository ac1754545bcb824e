// Package dumpfile runs a database's own programs to write and read a dump, which may be compressed.
package dumpfile

import (
	"context"
	"path"
	"strconv"
	"strings"

	"goplay/internal/py/pypath"
	"goplay/internal/py/shlex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

var compressors = map[string]string{".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}

// Compressor names the program for a file's extension, or gives "".
func Compressor(file string) string {
	_, extension := pypath.SplitExt(file)
	return compressors[extension]
}

// Pipeline is shell text, as the modules take extra arguments in that form. Without a Source, Sink is all of it.
type Pipeline struct {
	Source, Sink string
	// OverlookSource lets the pipeline succeed although its Source failed.
	OverlookSource bool
}

// Writing sends a command's output to a file, through the compressor unless that is "".
func Writing(h host.Host, command, compressor, file string) (Pipeline, error) {
	redirection := " > " + shlex.Quote(file)
	if compressor == "" {
		return Pipeline{Sink: command + redirection}, nil
	}
	program, err := module.Require(h, compressor)
	return Pipeline{Source: command, Sink: shlex.Quote(program) + redirection}, err
}

// Reading gives a command a file as its input, through the compressor unless that is "".
func Reading(h host.Host, command, compressor, file string) (Pipeline, error) {
	if compressor == "" {
		return Pipeline{Sink: command + " < " + shlex.Quote(file)}, nil
	}
	program, err := module.Require(h, compressor)
	return Pipeline{Source: shlex.Quote(program) + " -dc < " + shlex.Quote(file), Sink: command}, err
}

func (p Pipeline) String() string {
	if p.Source == "" {
		return p.Sink
	}
	return p.Source + " | " + p.Sink
}

// PrivateInput is where a pipeline's programs find the Stdin of Run's setting, which unlike arguments is hidden from
// other users.
const PrivateInput = "/dev/fd/3"

// Run takes all but the Argv from setting. The code is that of the last program that failed.
func (p Pipeline) Run(ctx context.Context, h host.Host, setting host.Command) (host.Output, error) {
	scratch, err := h.Scratch()
	if err != nil {
		return host.Output{}, err
	}
	// Not every /bin/sh has pipefail.
	codeFile := path.Join(scratch, "code")
	script := p.Sink
	if p.Source != "" {
		script = "{ " + p.Source + " || echo $? > " + shlex.Quote(codeFile) + "; } | " + p.Sink
	}
	setting.Argv = []string{"/bin/sh", "-c", "exec 3<&0 </dev/null; " + script}
	output, err := h.Run(ctx, setting)
	if err != nil || output.Code != 0 || p.OverlookSource {
		return output, err
	}
	if code, err := h.ReadFile(codeFile); err == nil {
		output.Code, err = strconv.Atoi(strings.TrimSpace(string(code)))
		return output, err
	}
	return output, nil
}
