// Pack compresses built agents for embedding: pack FOLDER ARCH=PROGRAM...
// It leaves nothing else in the folder, and skips a program that has not changed.
package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/internal/remote/agentbin"
)

// level is past the point where more effort makes the upload noticeably smaller.
const level = 7

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: pack FOLDER ARCH=PROGRAM...")
	}
	if err := packAll(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func packAll(folder string, programs []string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var wanted []string
	for _, program := range programs {
		arch, path, _ := strings.Cut(program, "=")
		packed, err := pack(folder, arch, path)
		if err != nil {
			return err
		}
		wanted = append(wanted, packed)
	}
	present, err := filepath.Glob(filepath.Join(folder, "*.gz"))
	for _, path := range present {
		if err == nil && !slices.Contains(wanted, path) {
			err = os.Remove(path)
		}
	}
	return err
}

func pack(folder, arch, path string) (packed string, err error) {
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	packed = filepath.Join(folder, agentbin.PackedName(arch, program))
	if _, err := os.Stat(packed); err == nil {
		return packed, nil
	}
	compressed, err := agentbin.Gzip(program, level)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(packed+".tmp", compressed, 0o666); err != nil {
		return "", err
	}
	return packed, os.Rename(packed+".tmp", packed)
}
