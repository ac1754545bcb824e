package requests

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode"

	"goplay/internal/base/value"
	"goplay/internal/py/pyhttp"
	"goplay/internal/py/pypath"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/web"
)

func getURLModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runGetURL), Spec: module.Spec{
		Name: "ansible.builtin.get_url", Summary: "Download a file to the host.", CheckMode: true,
		Traits: module.Traits{Preview: module.PreviewIfUnchanged, Reach: module.ReachPaths},
		Params: requestParams(
			module.Param{Name: "url", Required: true, Doc: "An http, https, ftp or file URL."},
			module.Param{Name: "dest", Type: module.Path, Required: true, Doc: "The file, or a folder in which the server names it."},
			module.Param{Name: "checksum", Default: "", Doc: "`ALGORITHM:SUM`, or `ALGORITHM:URL` of a list of sums. A file that matches is not downloaded."},
			module.Param{Name: "sha256sum", Hidden: true, Doc: "The old way to say `checksum: sha256:SUM`."},
			module.Param{Name: "force", Type: module.Bool, Default: false, Aliases: []string{"thirsty"}, Doc: "Download even if the file seems up to date."},
			module.Param{Name: "backup", Type: module.Bool, Default: false, Doc: "Keep a dated copy of the file before changing it."},
			module.Param{Name: "headers", Type: module.Dict, Doc: "Further headers."},
			module.Param{Name: "timeout", Type: module.Int, Default: 10, Doc: "How many seconds the server may stay silent."},
			module.Param{Name: "tmp_dest", Type: module.Path, Doc: "A folder that must exist. The download itself is staged beside `dest`."},
			module.Param{Name: "url_username", Aliases: []string{"username"}, Doc: "The user for basic or digest authentication."},
		),
	}}
}

type download struct {
	*module.Call
	options             web.Options
	url, dest           string
	algorithm, checksum string
	start               time.Time
	result              *value.Dict
}

func runGetURL(ctx context.Context, call *module.Call) (_ *value.Dict, err error) {
	d := &download{Call: call, url: call.Args.String("url"), dest: call.Args.String("dest"), start: time.Now()}
	d.result = value.DictOf("changed", false, "checksum_dest", nil, "checksum_src", nil, "dest", d.dest, "elapsed", 0, "url", d.url)
	if d.options, err = requestOptions(call.Args); err != nil {
		return nil, err
	}
	if err := d.resolveChecksum(ctx); err != nil {
		return nil, err
	}
	force := call.Args.Bool("force")
	if d.checksum != "" && !force && hostfs.IsFile(call.Host, d.dest) {
		if sum, _ := hostfs.Digest(call.Host, d.dest, d.algorithm); sum == d.checksum {
			changed, err := fileattr.From(call.Args).Apply(ctx, call, d.dest, nil)
			if err != nil {
				return nil, err
			}
			if d.result.Set("changed", changed).Set("msg", "file already exists"); changed {
				d.result.Set("msg", "file already exists but file attributes changed")
			}
			return d.result, nil
		}
		force = true
	}
	askIfNewer(call, d.options.Header, d.dest, force)
	if call.Check {
		d.options.Method = http.MethodHead
	}
	response, err := d.request(ctx, d.url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.Status == http.StatusNotModified {
		return d.brief(d.url).Set("changed", false).Set("msg", web.Message(response)).Set("status_code", response.Status), nil
	}
	if staging := call.Args.String("tmp_dest"); staging != "" && !hostfs.Exists(call.Host, staging) {
		return value.DictOf("elapsed", 0), fmt.Errorf("%s directory does not exist.", staging)
	} else if staging != "" && !hostfs.IsDir(call.Host, staging) {
		return value.DictOf("elapsed", 0), fmt.Errorf("%s is a file but should be a directory.", staging)
	}
	if err := d.save(ctx, response); err != nil {
		return nil, err
	}
	return d.result.Set("msg", web.Message(response)), nil
}

func (d *download) brief(address string) *value.Dict {
	return value.DictOf("url", address, "dest", d.dest, "elapsed", secondsSince(d.start))
}

func (d *download) request(ctx context.Context, address string) (*pyhttp.Response, error) {
	response, err := web.Do(ctx, d.Host, address, d.options)
	if web.IsBadValue(err) {
		return nil, module.Failf(value.DictOf("url", address, "status", -1), "%v", err)
	} else if err != nil {
		return nil, module.Failf(d.brief(address), "%v", err)
	}
	if status := response.Status; status != 0 && status != http.StatusOK && status != http.StatusNotModified {
		_ = response.Body.Close()
		return nil, module.Failf(d.brief(address).Set("status_code", status).Set("response", web.Message(response)), "Request failed")
	}
	return response, nil
}

func (d *download) resolveChecksum(ctx context.Context) (err error) {
	given := d.Args.String("checksum")
	if old := d.Args.String("sha256sum"); old != "" {
		given = "sha256:" + old
	}
	if given == "" {
		return nil
	}
	algorithm, sum, found := strings.Cut(given, ":")
	if !found {
		return module.Failf(d.result, "The checksum parameter has to be in format <algorithm>:<checksum>")
	}
	if strings.Contains(sum, "://") {
		if sum, err = d.listedChecksum(ctx, sum); err != nil {
			return err
		}
	}
	d.algorithm = algorithm
	d.checksum = strings.ToLower(strings.Join(strings.FieldsFunc(sum, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), ""))
	if d.checksum == "" || strings.Trim(d.checksum, "0123456789abcdef") != "" {
		return module.Failf(d.result, "The checksum format is invalid")
	}
	if hostfs.NewHash(algorithm) == nil {
		return fmt.Errorf("Could not hash file '%s' with algorithm '%s'. Available algorithms: md5, sha1, sha224, sha256, sha384, sha512, "+
			"sha3_224, sha3_256, sha3_384, sha3_512", d.dest, algorithm)
	}
	return nil
}

// listedChecksum finds the download's sum in a file such as SHA256SUMS.
func (d *download) listedChecksum(ctx context.Context, address string) (string, error) {
	const limit = 64 << 20
	response, err := d.request(ctx, address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, limit))
	if err != nil {
		return "", err
	}
	list, name := strings.TrimPrefix(string(content), "\ufeff"), web.FileName(d.url)
	if words := strings.Fields(list); len(words) == 1 {
		return words[0], nil
	}
	for line := range strings.Lines(list) {
		line = strings.TrimSpace(line)
		if _, sum, isBSD := strings.Cut(line, " ("+name+") = "); isBSD {
			return sum, nil
		}
		if sum, listed, _ := strings.Cut(line, " "); strings.TrimLeft(listed, " *./") == name {
			return sum, nil
		}
	}
	return "", fmt.Errorf("Unable to find a checksum for file '%s' in '%s'", name, address)
}

func (d *download) checkFolders() error {
	h, folder := d.Host, pypath.Dir(d.dest)
	switch exists := hostfs.Exists(h, d.dest); {
	case exists && !h.Access(d.dest, hostfs.Writable):
		return fmt.Errorf("Destination %s is not writable", d.dest)
	case exists && !h.Access(d.dest, hostfs.Readable):
		return fmt.Errorf("Destination %s is not readable", d.dest)
	case !exists && !hostfs.Exists(h, folder):
		return fmt.Errorf("Destination %s does not exist", folder)
	case !exists && !h.Access(folder, hostfs.Writable):
		return fmt.Errorf("Destination %s is not writable", folder)
	}
	return nil
}

var attachmentPattern = regexp.MustCompile(`^attachment; ?filename="?([^"]+)`)

// fileName is the name under which the download is saved into a folder.
func (d *download) fileName(response *pyhttp.Response) string {
	named := ""
	if d.Dialect.AnyDispositionNamesFile {
		named = response.Parameter("Content-Disposition", "filename")
	} else if match := attachmentPattern.FindStringSubmatch(response.Header.Get("Content-Disposition")); match != nil {
		named = match[1]
	}
	return web.FirstFileName(named, web.FileName(response.URL))
}

// errSame abandons a download that turns out to be what the host has.
var errSame = &module.Failure{Message: "the file is unchanged"}

func (d *download) save(ctx context.Context, response *pyhttp.Response) error {
	if hostfs.IsDir(d.Host, d.dest) {
		d.dest = pypath.Join(d.dest, d.fileName(response))
	}
	if hostfs.IsDir(d.Host, d.dest) {
		return fmt.Errorf("attempted to take checksum of directory: %s", d.dest)
	}
	d.result.Set("dest", d.dest).Set("src", nil)
	err := d.checkFolders()
	old, _ := hostfs.Digest(d.Host, d.dest, "sha1")
	if old != "" && err == nil {
		d.result.Set("checksum_dest", old)
	}
	sha1sum, md5sum := sha1.New(), md5.New()
	sums, asked := io.MultiWriter(sha1sum, md5sum), hash.Hash(nil)
	if d.checksum != "" {
		asked = hostfs.NewHash(d.algorithm)
		sums = io.MultiWriter(sums, asked)
	}
	judge := func(temporary string) error {
		d.result.Set("src", temporary).Set("checksum_src", hostfs.Hex(sha1sum)).Set("elapsed", secondsSince(d.start))
		if asked != nil && hostfs.Hex(asked) != d.checksum {
			return module.Failf(d.result, "The checksum for %s did not match %s; it was %s.", d.dest, d.checksum, hostfs.Hex(asked))
		}
		if hostfs.Hex(sha1sum) == old {
			return errSame
		}
		return fileattr.BackupIfAsked(d.Call, d.dest, d.result)
	}
	attributes := fileattr.From(d.Args)
	host.Preview(d.Host, host.Forecast{Changes: true}) // check mode has only asked for the headers
	if d.Check || err != nil {                         // the result has the download's checksum even so
		_, failure := io.Copy(sums, response.Body)
		d.result.Set("checksum_src", hostfs.Hex(sha1sum)).Set("changed", err == nil && hostfs.Hex(sha1sum) != old)
		if err := cmp.Or(err, failure); err != nil {
			return module.Failf(d.result, "%v", err)
		}
		return nil
	}
	err = attributes.WriteWith(ctx, d.Call, d.dest, io.TeeReader(response.Body, sums), judge)
	if err != nil && !errors.Is(err, errSame) {
		return err
	}
	changed, failure := attributes.Apply(ctx, d.Call, d.dest, nil)
	d.result.Set("changed", changed || err == nil).Set("md5sum", hostfs.Hex(md5sum)).Set("status_code", statusOf(response))
	return failure
}
