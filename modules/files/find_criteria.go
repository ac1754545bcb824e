package files

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/fnmatch"
	"goplay/internal/py/pycodec"
	"goplay/internal/py/pyregex"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
)

// criteria are what find asks of a file.
type criteria struct {
	args      module.Args
	now       time.Time
	age, size *int64
	mode      *uint32
	contains  *pyregex.Regexp
}

func parseCriteria(args module.Args) (c *criteria, err error) {
	c = &criteria{args: args, now: time.Now()}
	const day = 24 * 3600
	if c.age, err = parseAmount(args, "age", map[string]int64{"s": 1, "m": 60, "h": 3600, "d": day, "w": 7 * day}); err != nil {
		return nil, err
	}
	if c.size, err = parseAmount(args, "size", map[string]int64{"b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}); err != nil {
		return nil, err
	}
	if mode := args.Raw("mode"); value.Truthy(mode) {
		if _, isText := mode.(string); !isText {
			return nil, fmt.Errorf("argument 'mode' is not a string and conversion is not allowed, value is of type %s", value.TypeName(mode))
		}
		perm, failure := fileattr.ResolveMode(mode, &host.FileInfo{}, 0)
		if failure != nil {
			return nil, errors.New(failure.Details.Text("details"))
		}
		c.mode = &perm
	}
	if args.Given("contains") {
		if c.contains, err = compilePattern("contains", args.String("contains"), 0); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func parseAmount(args module.Args, param string, units map[string]int64) (*int64, error) {
	if !args.Given(param) {
		return nil, nil
	}
	text, scale := strings.ToLower(args.String(param)), int64(1)
	if unit, ok := units[text[max(len(text)-1, 0):]]; ok {
		text, scale = text[:len(text)-1], unit
	}
	amount, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, module.Failf(value.DictOf(param, args.String(param)), "failed to process %s", param)
	}
	amount *= scale
	return &amount, nil
}

// within reports whether actual is at least bound, or for a negative bound at most its size.
func within(actual float64, bound *int64) bool {
	return bound == nil || *bound >= 0 && actual >= float64(*bound) || *bound < 0 && actual <= float64(-*bound)
}

func (c *criteria) matchesName(name string) (bool, error) {
	matchesAny := func(param string) (bool, error) {
		for _, item := range c.args.List(param) {
			pattern := value.Str(item)
			if !c.args.Bool("use_regex") {
				if fnmatch.Match(pattern, name) {
					return true, nil
				}
				continue
			}
			re, err := pyregex.Compile(pattern, 0)
			if err != nil {
				return false, err
			}
			if match, err := re.Match(name); match != nil || err != nil {
				return err == nil, err
			}
		}
		return false, nil
	}
	if len(c.args.List("patterns")) > 0 {
		if included, err := matchesAny("patterns"); !included {
			return false, err
		}
	}
	excluded, err := matchesAny("excludes")
	return !excluded && err == nil, err
}

func (c *criteria) matchesKind(info *host.FileInfo) bool {
	switch c.args.String("file_type") {
	case "file":
		return info.IsRegular()
	case "directory":
		return info.IsDir()
	case "link":
		return info.IsLink()
	}
	return true
}

func (c *criteria) matchesFile(h host.Host, path string, info *host.FileInfo) (bool, error) {
	stamp := info.Modified
	switch c.args.String("age_stamp") {
	case "atime":
		stamp = info.Accessed
	case "ctime":
		stamp = info.Changed
	}
	if !within(c.now.Sub(stamp).Seconds(), c.age) || info.IsRegular() && !within(float64(info.Size), c.size) {
		return false, nil
	}
	if c.mode != nil && info.Perm != *c.mode && (c.args.Bool("exact_mode") || info.Perm&*c.mode == 0) {
		return false, nil
	}
	if c.args.String("file_type") != "file" || c.contains == nil {
		return true, nil
	}
	return c.matchesContent(h, path)
}

func (c *criteria) undecodable(path string) error {
	return fmt.Errorf("Failed to read the file %s due to an encoding error. current encoding: %s", path,
		cmp.Or(c.args.String("encoding"), `None (default determined by the Python built-in function "open")`))
}

func (c *criteria) matchesContent(h host.Host, path string) (bool, error) {
	codec, err := pycodec.Lookup(cmp.Or(c.args.String("encoding"), "utf-8"))
	if err != nil {
		return false, err
	}
	file, err := h.Open(path)
	if err != nil {
		return false, nil // as in Ansible, a file that can't be read doesn't match
	}
	defer file.Close()
	readWhole := c.args.Bool("read_whole_file")
	var whole strings.Builder
	for line, err := range codec.Lines(file) {
		if _, undecodable := errors.AsType[*pycodec.Error](err); undecodable {
			return false, c.undecodable(path)
		} else if err != nil {
			return false, nil
		}
		if readWhole {
			whole.WriteString(line)
		} else if match, err := c.contains.Match(line); match != nil || err != nil {
			return match != nil, err
		}
	}
	if !readWhole {
		return false, nil
	}
	match, err := c.contains.Search(whole.String())
	return match != nil, err
}
