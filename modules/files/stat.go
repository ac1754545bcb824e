package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func checksumAlgorithmParam() module.Param {
	return module.Param{Name: "checksum_algorithm", Default: "sha1", Aliases: []string{"checksum", "checksum_algo"},
		Choices: []any{"md5", "sha1", "sha224", "sha256", "sha384", "sha512"}, Doc: "The hash for `checksum`."}
}

func statModule() *module.Module {
	return &module.Module{Run: runStat, Spec: module.Spec{
		Name: "ansible.builtin.stat", Summary: "Describe a file.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewRead, Reach: module.ReachNothing, Batchable: true, ActionParams: []string{"get_size"}},
		Params: []module.Param{
			{Name: "path", Type: module.Path, Required: true, Aliases: []string{"dest", "name"}, Doc: "The file."},
			{Name: "follow", Type: module.Bool, Default: false, Doc: "Describe what a link points to."},
			{Name: "get_checksum", Type: module.Bool, Default: true, Doc: "Return `checksum`."},
			{Name: "get_mime", Type: module.Bool, Default: true, Aliases: []string{"mime", "mime_type", "mime-type"},
				Doc: "Return `mimetype` and `charset`, from the host's `file`."},
			{Name: "get_attributes", Type: module.Bool, Default: true, Aliases: []string{"attr", "attributes"},
				Doc: "Return `attributes`, `attr_flags` and `version`, from the host's `lsattr`."},
			{Name: "get_selinux_context", Type: module.Bool, Default: false, Doc: "Return `selinux_context`."},
			{Name: "get_md5", Type: module.Bool, Default: false, Doc: "Return `md5`, as old releases did."},
			checksumAlgorithmParam(),
		},
	}}
}

func runStat(ctx context.Context, call *module.Call) (*value.Dict, error) {
	h, path := call.Host, call.Args.String("path")
	read := h.Lstat
	if call.Args.Bool("follow") {
		read = h.Stat
	}
	info, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value.DictOf("changed", false, "stat", value.DictOf("exists", false)), nil
	} else if err != nil {
		return nil, errors.New(oserror.Reason(err))
	}
	// The two programs take most of the time, so they run beside the checksum.
	var programs sync.WaitGroup
	var mime, flags *value.Dict
	if call.Args.Bool("get_mime") {
		programs.Go(func() { mime = mimeType(ctx, h, path) })
	}
	if call.Args.Bool("get_attributes") {
		programs.Go(func() { flags = fileFlags(ctx, h, path) })
	}
	stat, err := statFields(call, path, info)
	programs.Wait()
	if err != nil {
		return nil, err
	}
	for _, extra := range []*value.Dict{mime, flags} {
		if extra != nil {
			stat.Update(extra)
		}
	}
	return value.DictOf("changed", false, "stat", stat), nil
}

func statFields(call *module.Call, path string, info *host.FileInfo) (*value.Dict, error) {
	h := call.Host
	stat := value.DictOf("exists", true, "path", path).Update(describe(info))
	readable := h.Access(path, hostfs.Readable)
	stat.Set("blocks", info.Blocks).Set("block_size", info.BlockSize).Set("device_type", info.Special).
		Set("readable", readable).Set("writeable", h.Access(path, hostfs.Writable)).Set("executable", h.Access(path, hostfs.Executable))
	if info.IsLink() {
		target, _ := h.Readlink(path)
		stat.Set("lnk_source", pypath.Real(h, path)).Set("lnk_target", target)
	}
	owner, group := fileattr.OwnerNames(h, info)
	if owner != "" {
		stat.Set("pw_name", owner)
	}
	if group != "" {
		stat.Set("gr_name", group)
	}
	if call.Args.Bool("get_selinux_context") {
		stat.Set("selinux_context", fileattr.Label(h, path))
	}
	for _, sum := range [][3]string{{"get_md5", "md5", "md5"}, {"get_checksum", "checksum", call.Args.String("checksum_algorithm")}} {
		if call.Args.Bool(sum[0]) && info.IsRegular() && readable {
			digest, err := hostfs.Digest(h, path, sum[2])
			if err != nil {
				return nil, errors.New(oserror.DescribeBytes(err))
			}
			stat.Set(sum[1], digest)
		}
	}
	return stat, nil
}

// describe gives the fields that stat and find share.
func describe(info *host.FileInfo) *value.Dict {
	has := func(bit uint32) bool { return info.Perm&bit != 0 }
	return value.DictOf(
		"mode", fmt.Sprintf("%04o", info.Perm),
		"isdir", info.IsDir(), "ischr", info.Type&fs.ModeCharDevice != 0, "isblk", info.Type == fs.ModeDevice,
		"isreg", info.IsRegular(), "isfifo", info.Type == fs.ModeNamedPipe, "islnk", info.IsLink(), "issock", info.Type == fs.ModeSocket,
		"uid", info.UID, "gid", info.GID, "size", info.Size, "inode", info.Inode, "dev", info.Device, "nlink", info.Links,
		"atime", seconds(info.Accessed), "mtime", seconds(info.Modified), "ctime", seconds(info.Changed),
		"wusr", has(0o200), "rusr", has(0o400), "xusr", has(0o100), "wgrp", has(0o20), "rgrp", has(0o40), "xgrp", has(0o10),
		"woth", has(0o2), "roth", has(0o4), "xoth", has(0o1), "isuid", has(0o4000), "isgid", has(0o2000),
	)
}

func mimeType(ctx context.Context, h host.Host, path string) *value.Dict {
	fields := value.DictOf("mimetype", "unknown", "charset", "unknown")
	program, found := h.LookPath("file")
	if !found {
		return fields
	}
	output, err := h.Query(ctx, host.Command{Argv: []string{program, "--brief", "--mime-type", "--mime-encoding", "--", path}})
	if mime, encoding, ok := strings.Cut(output.Stdout, "; charset="); err == nil && output.Code == 0 && ok {
		fields.Set("mimetype", strings.TrimSpace(mime)).Set("charset", strings.TrimSpace(encoding))
	}
	return fields
}

func fileFlags(ctx context.Context, h host.Host, path string) *value.Dict {
	known := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents",
		'E': "encrypted", 'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero",
		'S': "synchronous", 't': "notail", 'T': "blockroot", 'u': "undelete", 'X': "compressedraw", 'Z': "compresseddirty",
	}
	version, flags, _ := fileattr.Flags(ctx, h, path, true)
	var names []string
	for _, flag := range flags {
		if name, ok := known[flag]; ok {
			names = append(names, name)
		}
	}
	return value.DictOf("version", orNil(version), "attributes", names, "attr_flags", flags)
}
