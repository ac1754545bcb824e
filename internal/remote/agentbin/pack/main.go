// Pack builds the agents and compresses them for embedding: pack [-split] WORK PACKED ARCH...
// It leaves nothing else in the folder PACKED, and doesn't compress a program again that has not changed.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sync/errgroup"

	"goplay/internal/remote/agentbin"
	"goplay/internal/sdk/module"
)

// edition is one program of the agent.
type edition struct {
	name  string
	parts module.Parts
}

var (
	whole = edition{"whole", module.AllParts}
	core  = edition{"core", module.PartCore}
	// The second holds the core too, so that a host that has it needs no second process.
	split = []edition{
		core,
		{"extended", module.PartCore | module.PartExtras},
		{"databases", module.PartDatabases},
	}
)

// leavingOut maps each part to the build tag that does so.
var leavingOut = map[module.Parts]string{
	module.PartCore: "nocore", module.PartExtras: "noextras", module.PartDatabases: "nodatabases",
}

// gzipLevel is past the point where more effort makes the upload noticeably smaller.
const gzipLevel = 7

func main() {
	log.SetFlags(0)
	isSplit := flag.Bool("split", false, "make a program for each part, and compress it with xz too")
	flag.Parse()
	if flag.NArg() < 3 {
		log.Fatal("usage: pack [-split] WORK PACKED ARCH...")
	}
	p := &packer{work: flag.Arg(0), packed: flag.Arg(1), editions: []edition{whole}, withXZ: *isSplit}
	if *isSplit {
		p.editions = split
	}
	if err := p.packAll(flag.Args()[2:]); err != nil {
		log.Fatal(err)
	}
}

type packer struct {
	work, packed string
	editions     []edition
	withXZ       bool
}

// packAll compresses each program while it builds the next.
func (p *packer) packAll(archs []string) error {
	if err := os.MkdirAll(p.packed, 0o777); err != nil {
		return err
	}
	var wanted []string
	var compressing errgroup.Group
	for _, arch := range archs {
		for _, e := range p.editions {
			program, err := e.build(arch, p.work)
			if err != nil {
				return err
			}
			stem := filepath.Join(p.packed, agentbin.PackedName(arch, e.parts, program))
			wanted = append(wanted, stem+agentbin.GzipExtension)
			compressing.Go(func() error {
				return writeOnce(stem+agentbin.GzipExtension, func() ([]byte, error) { return agentbin.Gzip(program, gzipLevel) })
			})
			if p.withXZ {
				wanted = append(wanted, stem+agentbin.XZExtension)
				compressing.Go(func() error {
					return writeOnce(stem+agentbin.XZExtension, func() ([]byte, error) { return xz(arch, program) })
				})
			}
		}
	}
	if err := compressing.Wait(); err != nil {
		return err
	}
	return p.removeAllBut(wanted)
}

func (p *packer) removeAllBut(wanted []string) error {
	present, err := filepath.Glob(filepath.Join(p.packed, "*"))
	for _, path := range present {
		if err == nil && !slices.Contains(wanted, path) {
			err = os.Remove(path)
		}
	}
	return err
}

func (e edition) build(arch, folder string) ([]byte, error) {
	var tags []string
	for part, tag := range leavingOut {
		if !e.parts.Hold(part) {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	file := filepath.Join(folder, arch+"-"+e.name)
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-tags="+strings.Join(tags, ","), "-o", file, "goplay/cmd/goplay-agent")
	if e != whole {
		// Inlining makes it a sixth larger, and its modules' time goes to system calls.
		build.Args = slices.Insert(build.Args, 2, "-gcflags=all=-l")
	}
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH="+arch)
	build.Stderr = os.Stderr
	if err := build.Run(); err != nil {
		return nil, fmt.Errorf("building %s: %w", file, err)
	}
	return os.ReadFile(file)
}

// xz uses nothing that an old xz or BusyBox's can't undo, which rules out the filter for arm64.
func xz(arch string, program []byte) ([]byte, error) {
	arguments := []string{"--check=crc32", "--threads=1", "--lzma2=preset=9e,dict=16MiB,pb=0"}
	if arch == "amd64" {
		arguments = slices.Insert(arguments, 0, "--x86")
	}
	compress := exec.Command("xz", arguments...)
	compress.Stdin, compress.Stderr = bytes.NewReader(program), os.Stderr
	return compress.Output()
}

func writeOnce(path string, content func() ([]byte, error)) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	compressed, err := content()
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, compressed, 0o666)
}
