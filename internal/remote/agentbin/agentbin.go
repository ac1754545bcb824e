// Package agentbin finds the agent's program for each kind of host: inside this executable, beside it, or itself.
package agentbin

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// filePrefix begins the name of an agent beside the executable. Go's name for the architecture follows.
const filePrefix = "goplay-agent-linux-"

// Program is the agent for Linux on one architecture.
type Program struct {
	Arch string
	// Hash identifies the content. It is known without reading the program.
	Hash string
	Size int64
	// Gzipped and Plain give the content. Each does its work once.
	Gzipped, Plain func() ([]byte, error)
}

// All lists one program for each architecture that has any.
var All = sync.OnceValue(func() []*Program {
	programs := packedPrograms(packed())
	add := func(arch, path string) {
		if slices.ContainsFunc(programs, func(p *Program) bool { return p.Arch == arch }) {
			return
		}
		if program, err := fileProgram(arch, path); err == nil {
			programs = append(programs, program)
		}
	}
	if self, err := os.Executable(); err == nil {
		entries, _ := os.ReadDir(filepath.Dir(self)) // an unreadable folder offers none
		for _, entry := range entries {
			if arch, ok := strings.CutPrefix(entry.Name(), filePrefix); ok && isWord(arch) {
				add(arch, filepath.Join(filepath.Dir(self), entry.Name()))
			}
		}
		if runtime.GOOS == "linux" {
			add(runtime.GOARCH, self)
		}
	}
	return programs
})

func isWord(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// For returns the program for a host, given what `uname -s` and `uname -m` say there.
func For(system, machine string) (*Program, error) {
	if system != "Linux" {
		return nil, fmt.Errorf("this host runs %q, and goplay's own modules run only on Linux", system)
	}
	arch := goArch(machine)
	for _, program := range All() {
		if program.Arch == arch {
			return program, nil
		}
	}
	return nil, fmt.Errorf("this goplay has no agent for linux/%[1]s. Build one with `CGO_ENABLED=0 GOOS=linux GOARCH=%[1]s "+
		"go build -o %[2]s%[1]s ./cmd/goplay-agent` and put it beside the goplay executable", arch, filePrefix)
}

func goArch(machine string) string {
	switch {
	case machine == "x86_64":
		return "amd64"
	case machine == "aarch64":
		return "arm64"
	case machine == "loongarch64":
		return "loong64"
	case strings.HasPrefix(machine, "armv"):
		return "arm"
	case strings.HasSuffix(machine, "86"):
		return "386"
	}
	return machine
}

// PackedName is the file name under which the build embeds a gzipped program. It holds all that a warm start needs.
func PackedName(arch string, program []byte) string {
	return fmt.Sprintf("%s-%s-%d.gz", arch, shortHash(program), len(program))
}

func shortHash(content []byte) string { return fmt.Sprintf("%.10x", sha256.Sum256(content)) }

func packedPrograms(files fs.FS) (programs []*Program) {
	names, _ := fs.Glob(files, "packed/*-*-*.gz") // fails only on a bad pattern
	for _, name := range names {
		parts := strings.Split(strings.TrimSuffix(filepath.Base(name), ".gz"), "-")
		size, _ := strconv.ParseInt(parts[2], 10, 64) // written by PackedName
		p := &Program{Arch: parts[0], Hash: parts[1], Size: size}
		p.Gzipped = sync.OnceValues(func() ([]byte, error) { return fs.ReadFile(files, name) })
		p.Plain = sync.OnceValues(func() ([]byte, error) { return gunzip(p.Gzipped, size) })
		programs = append(programs, p)
	}
	return programs
}

func gunzip(gzipped func() ([]byte, error), size int64) ([]byte, error) {
	content, err := gzipped()
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	program := make([]byte, size)
	_, err = io.ReadFull(reader, program)
	return program, err
}

// Gzip compresses a program at one of gzip's levels.
func Gzip(program []byte, level int) ([]byte, error) {
	var compressed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&compressed, level)
	if err != nil {
		return nil, err
	}
	_, _ = writer.Write(program) // Close reports any error
	err = writer.Close()
	return compressed.Bytes(), err
}

// fileProgram takes its hash from Go's build id, which the linker derives from the content.
func fileProgram(arch, path string) (*Program, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	p := &Program{Arch: arch, Size: info.Size(), Plain: sync.OnceValues(func() ([]byte, error) { return os.ReadFile(path) })}
	identify := p.Plain
	if note := file.Section(".note.go.buildid"); note != nil {
		identify = note.Data
	}
	identity, err := identify()
	p.Hash = shortHash(fmt.Append(identity, p.Size))
	p.Gzipped = sync.OnceValues(func() ([]byte, error) {
		program, err := p.Plain()
		if err != nil {
			return nil, err
		}
		return Gzip(program, gzip.BestSpeed)
	})
	return p, err
}
