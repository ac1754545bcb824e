package cases

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"testing"
)

// TestManualLinks follows each link that stays inside the checkout.
func TestManualLinks(t *testing.T) {
	pages := map[string]*manualPage{}
	for _, p := range readManual(t) {
		pages[p.path] = p
	}
	inContents := map[string]bool{"README.md": true}
	for _, p := range pages {
		for _, link := range p.links {
			address, err := url.Parse(link.text)
			if err != nil {
				t.Errorf("%s: %v", link.place, err)
				continue
			}
			if address.IsAbs() {
				continue
			}
			target := p.path
			if address.Path != "" {
				target = path.Join(path.Dir(p.path), address.Path)
			}
			if p.path == "README.md" {
				inContents[target] = true
			}
			if _, err := os.Stat(filepath.Join(projectRoot, target)); err != nil {
				t.Errorf("%s: there is no file %s", link.place, target)
			} else if address.Fragment != "" && (pages[target] == nil || !pages[target].anchors[address.Fragment]) {
				t.Errorf("%s: %s has no heading #%s", link.place, target, address.Fragment)
			}
		}
	}
	for name := range pages {
		if !inContents[name] {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}
