package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// goSibling is the folder of a module of the Go project's. It has Go's own licence, which Debian and Homebrew move out of GOROOT.
var goSibling = sync.OnceValues(func() (string, error) {
	folder, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "golang.org/x/sys").Output()
	return strings.TrimSpace(string(folder)), err
})

var (
	licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|unlicense)(-[a-z0-9.-]+)?(\.md|\.txt|\.rst)?$`)
	// These travel with a licence, and are none by themselves.
	companionName = regexp.MustCompile(`(?i)^(notice|patents|copyright|attrib)(\.md|\.txt|\.rst)?$`)
)

func isLicence(name string) bool { return licenceName.MatchString(name) && filepath.Ext(name) != ".go" }

func isNotice(name string) bool { return isLicence(name) || companionName.MatchString(name) }

// notice is a text that must be passed on, and the file of its component that has it.
type notice struct{ file, text string }

// notices fails unless the component has a licence of its own, which comes first. A text may come more than once.
func (c *component) notices() ([]notice, error) {
	notices, err := c.ownLicences()
	if err != nil {
		return nil, err
	}
	for _, folder := range c.folders() {
		found, err := c.filesIn(folder, isNotice)
		if err != nil {
			return nil, err
		}
		notices = append(notices, found...)
	}
	inSources, err := c.noticesInSources()
	return append(notices, inSources...), err
}

func (c *component) ownLicences() ([]notice, error) {
	licences, err := c.filesIn(c.root, isLicence)
	if err != nil || len(licences) > 0 {
		return licences, err
	}
	if c.isGo {
		folder, err := goSibling()
		if err != nil {
			return nil, fmt.Errorf("looking for the licence of %s: %w", c.title, err)
		}
		return (&component{title: c.title, root: folder}).ownLicences()
	}
	return nil, fmt.Errorf("found no licence of %s in %s", c.title, c.root)
}

// folders lead from the root to each source. Code that a module took from elsewhere keeps its licence in one of them.
func (c *component) folders() []string {
	folders := map[string]bool{c.root: true}
	for source := range c.sources {
		for folder := filepath.Dir(source); len(folder) > len(c.root); folder = filepath.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

func (c *component) filesIn(folder string, wanted func(name string) bool) ([]notice, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, fmt.Errorf("looking for the licence of %s: %w", c.title, err)
	}
	var found []notice
	for _, entry := range entries {
		if entry.IsDir() || !wanted(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(string(text)) != "" {
			found = append(found, notice{c.relative(path), string(text)})
		}
	}
	return found, nil
}

// relative keeps the builder's paths out of the notices.
func (c *component) relative(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, c.root+string(filepath.Separator)))
}
