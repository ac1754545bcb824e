//go:build !noextras

package files

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/ulikunitz/xz"
	"golang.org/x/sys/unix"

	"goplay/internal/py/fnmatch"
	"goplay/internal/sdk/host"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

func (p *packing) write(to io.Writer) error {
	buffered := bufio.NewWriterSize(to, 1<<16)
	var compressor io.WriteCloser
	var err error
	switch p.format {
	case "zip":
		return errors.Join(p.writeZip(buffered), buffered.Flush())
	case "tar":
		return errors.Join(p.writeTar(buffered), buffered.Flush())
	case "bz2":
		compressor, err = bzip2writer.NewWriter(buffered, &bzip2writer.WriterConfig{Level: bzip2writer.BestCompression})
	case "xz":
		compressor, err = xz.NewWriter(buffered)
	default:
		compressor, err = gzip.NewWriterLevel(buffered, gzip.BestCompression)
	}
	if err != nil {
		return err
	}
	if p.several {
		err = p.writeTar(compressor)
	} else {
		err = hostfs.CopyTo(p.Host, compressor, p.paths[0])
	}
	return errors.Join(err, compressor.Close(), buffered.Flush())
}

func (p *packing) memberName(path string) string {
	return strings.TrimLeft(strings.TrimPrefix(path, p.root), "/")
}

// leavesOut matches a zip's members by their whole path, and a tar's by their name inside it, as Ansible does.
func (p *packing) leavesOut(name string) bool {
	if p.format != "zip" {
		name = p.memberName(name)
	}
	return p.several && slices.ContainsFunc(p.Args.Strings("exclusion_patterns"), func(pattern string) bool { return fnmatch.Match(pattern, name) })
}

func (p *packing) writeZip(to io.Writer) error {
	archive := zip.NewWriter(to)
	for _, path := range p.paths {
		info, err := p.Host.Stat(path)
		if err != nil {
			return err
		}
		header := &zip.FileHeader{Name: p.memberName(path), Method: zip.Deflate, Modified: info.Modified}
		if header.SetMode(info.Type | fs.FileMode(info.Perm&0o777)); info.IsDir() {
			header.Name += "/"
		}
		member, err := archive.CreateHeader(header)
		if err == nil && info.IsRegular() {
			err = hostfs.CopyTo(p.Host, member, path)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (p *packing) writeTar(to io.Writer) error {
	archive := tar.NewWriter(to)
	firstNames := map[[2]uint64]string{}
	for _, path := range p.paths {
		name := p.memberName(path)
		info, err := p.Host.Lstat(path)
		if err != nil {
			return err
		} else if info.Type == fs.ModeSocket {
			continue
		}
		header := tarHeader(p.Host, path, name, info)
		if inode := [2]uint64{info.Device, info.Inode}; info.IsRegular() && firstNames[inode] != "" {
			header.Typeflag, header.Linkname, header.Size = tar.TypeLink, firstNames[inode], 0
		} else if info.Links > 1 {
			firstNames[inode] = name
		}
		if err = archive.WriteHeader(header); err == nil && header.Size > 0 {
			err = copyExactly(p.Host, archive, path, header.Size)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

// copyExactly copes with a log that grows while it is packed.
func copyExactly(h host.Host, to io.Writer, path string, size int64) error {
	file, err := h.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.CopyN(to, file, size)
	return err
}

func tarHeader(h host.Host, path, name string, info *host.FileInfo) *tar.Header {
	header := &tar.Header{Name: name, Mode: int64(info.Perm), Uid: info.UID, Gid: info.GID, ModTime: info.Modified.Truncate(time.Second),
		Devmajor: int64(unix.Major(info.Special)), Devminor: int64(unix.Minor(info.Special))}
	header.Uname, header.Gname = fileattr.OwnerNames(h, info)
	switch info.Type {
	case 0:
		header.Typeflag, header.Size = tar.TypeReg, info.Size
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, _ = h.Readlink(path)
	case fs.ModeNamedPipe:
		header.Typeflag = tar.TypeFifo
	case fs.ModeDevice:
		header.Typeflag = tar.TypeBlock
	default:
		header.Typeflag = tar.TypeChar
	}
	return header
}

// fingerprints describes each member of an archive, so that two compare equal however they were compressed.
func (p *packing) fingerprints(path string) (map[string]string, error) {
	file, err := p.Host.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content io.Reader = bufio.NewReader(file)
	switch p.format {
	case "zip":
		return zipFingerprints(file)
	case "bz2":
		content = bzip2.NewReader(content)
	case "xz":
		content, err = xz.NewReader(content)
	case "gz":
		content, err = gzip.NewReader(content)
	}
	if err != nil {
		return nil, err
	}
	if !p.several && p.format != "tar" {
		sum := sha256.New()
		_, err := io.Copy(sum, content)
		return map[string]string{"": fmt.Sprint(hostfs.Hex(sum), err)}, nil
	}
	prints := map[string]string{}
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		sum := sha256.New()
		if err == nil {
			_, err = io.Copy(sum, archive)
		}
		if errors.Is(err, io.EOF) {
			return prints, nil
		} else if err != nil {
			return nil, err
		}
		prints[header.Name] = fmt.Sprint(header.Typeflag, header.Mode&0o7777, header.Uid, header.Gid, header.ModTime.Unix(), header.Linkname, hostfs.Hex(sum))
	}
}

// isOtherThanTar reports whether there is a readable file at path that doesn't start as a tar does.
func isOtherThanTar(h host.Host, path string) bool {
	if !hostfs.IsFile(h, path) {
		return false
	}
	file, err := h.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const blockSize = 512
	start := bufio.NewReader(file)
	if _, err := start.Peek(blockSize); err != nil {
		return true
	}
	_, err = tar.NewReader(start).Next()
	return err != nil && !errors.Is(err, io.EOF)
}

func zipFingerprints(file host.File) (map[string]string, error) {
	archive, err := openZip(file)
	if err != nil {
		return nil, err
	}
	prints := map[string]string{}
	for _, member := range archive.File {
		prints[member.Name] = fmt.Sprint(member.CRC32)
	}
	return prints, nil
}

func openZip(file host.File) (*zip.Reader, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	return zip.NewReader(file, size)
}
