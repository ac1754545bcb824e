// Package agentbin finds the agent's programs for each kind of host: inside this executable, beside it, or itself.
package agentbin

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"goplay/internal/sdk/module"
)

// filePrefix begins the name of an agent beside the executable. Go's name for the architecture follows.
const filePrefix = "goplay-agent-linux-"

// Program is an agent for Linux on one architecture.
type Program struct {
	Arch  string
	Parts module.Parts
	// Hash identifies the content. It is known without reading the program.
	Hash string
	Size int64
	// These give the content, and each does its work once. XZ is nil unless the build has made that form.
	Plain, Gzipped, XZ func() ([]byte, error)
	// Checksum is the SHA-256 of the plain form, in hexadecimal.
	Checksum func() (string, error)
}

// all is in order of size.
var all = sync.OnceValue(func() []*Program {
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
	for _, program := range programs {
		program.Checksum = sync.OnceValues(func() (string, error) {
			content, err := program.Plain()
			return fmt.Sprintf("%x", sha256.Sum256(content)), err
		})
	}
	slices.SortFunc(programs, func(a, b *Program) int { return cmp.Compare(a.Size, b.Size) })
	return programs
})

func isWord(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

// Holding lists the programs of every architecture that hold the parts, the smallest first.
func Holding(needed module.Parts) []*Program {
	return slices.DeleteFunc(slices.Clone(all()), func(p *Program) bool { return !p.Parts.Hold(needed) })
}

// Joins reports whether every architecture has one program that holds all of the parts.
func Joins(needed module.Parts) bool {
	holding := Holding(needed)
	return !slices.ContainsFunc(all(), func(other *Program) bool {
		return !slices.ContainsFunc(holding, func(p *Program) bool { return p.Arch == other.Arch })
	})
}

// Widen gives the parts that any host gets when it needs these.
func Widen(needed module.Parts) module.Parts {
	common := module.AllParts
	for _, program := range all() {
		if program.Parts.Hold(needed) {
			common &= program.Parts
		}
	}
	return common
}

// For returns the smallest program that holds the parts, given what `uname -s` and `uname -m` say on the host.
func For(system, machine string, needed module.Parts) (*Program, error) {
	if system != "Linux" {
		return nil, fmt.Errorf("this host runs %q, and goplay's own modules run only on Linux", system)
	}
	arch := goArch(machine)
	for _, program := range Holding(needed) {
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
