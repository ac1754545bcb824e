package agentbin

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"goplay/internal/sdk/module"
)

// The extensions of a packed program's two forms.
const (
	GzipExtension = ".gz"
	XZExtension   = ".xz"
)

// PackedName is the name, without an extension, under which the build embeds a program. It holds all that a warm
// start needs.
func PackedName(arch string, parts module.Parts, program []byte) string {
	return fmt.Sprintf("%s-%d-%s-%d", arch, parts, shortHash(program), len(program))
}

func shortHash(content []byte) string { return fmt.Sprintf("%.10x", sha256.Sum256(content)) }

func packedPrograms(files fs.FS) (programs []*Program) {
	reading := func(name string) func() ([]byte, error) {
		return sync.OnceValues(func() ([]byte, error) { return fs.ReadFile(files, name) })
	}
	names, _ := fs.Glob(files, "packed/*-*-*-*"+GzipExtension) // fails only on a bad pattern
	for _, name := range names {
		stem := strings.TrimSuffix(name, GzipExtension)
		fields := strings.Split(path.Base(stem), "-")
		// PackedName wrote these.
		parts, _ := strconv.Atoi(fields[1])
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		p := &Program{Arch: fields[0], Parts: module.Parts(parts), Hash: fields[2], Size: size, Gzipped: reading(name)}
		p.Plain = sync.OnceValues(func() ([]byte, error) { return gunzip(p.Gzipped, size) })
		if _, err := fs.Stat(files, stem+XZExtension); err == nil {
			p.XZ = reading(stem + XZExtension)
		}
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
	p := &Program{Arch: arch, Parts: module.AllParts, Size: info.Size(), Plain: sync.OnceValues(func() ([]byte, error) { return os.ReadFile(path) })}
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
