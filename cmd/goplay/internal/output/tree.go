package output

import (
	"os"
	"path/filepath"

	"goplay/internal/base/event"
)

// tree keeps each host's latest result in a file named after the host.
type tree struct {
	*Console
	folder string
}

// NewTree writes into folder.
func NewTree(c *Console, folder string) event.Subscriber { return tree{c, folder} }

func (t tree) Handle(e event.Event) {
	result, ok := e.(*event.Result)
	if !ok || result.Status == event.Skipped {
		return
	}
	if err := t.save(result); err != nil {
		t.Warn("Unable to write to " + result.Host + "'s file: " + err.Error())
	}
}

func (t tree) save(result *event.Result) error {
	if err := os.MkdirAll(t.folder, 0o777); err != nil {
		return err
	}
	// A host's name must not lead out of the folder.
	root, err := os.OpenRoot(t.folder)
	if err != nil {
		return err
	}
	defer root.Close()
	text := resultText{verbosity: t.settings.Verbosity}.render(result.Data, result.AlwaysShow)
	return root.WriteFile(filepath.Clean(result.Host), []byte(text), 0o666)
}
