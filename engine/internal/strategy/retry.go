package strategy

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"goplay/engine/internal/playbook"
	"goplay/internal/base/event"
)

// writeRetryFile lists the hosts that failed, for `--limit @FILE`.
func (r *Run) writeRetryFile(book *playbook.Playbook) error {
	hosts := slices.AppendSeq(slices.Collect(maps.Keys(r.failed)), maps.Keys(r.unreachable))
	if !r.Settings.RetryFilesEnabled || len(hosts) == 0 || book.Path == playbook.AdhocPath {
		return nil
	}
	slices.Sort(hosts)
	name := strings.TrimSuffix(filepath.Base(book.Path), filepath.Ext(book.Path)) + ".retry"
	path, err := filepath.Abs(filepath.Join(cmp.Or(r.Settings.RetryFilesSavePath, filepath.Dir(book.Path)), name))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(slices.Compact(hosts), "\n")+"\n"), 0o666)
	}
	if err != nil {
		return fmt.Errorf("could not create retry file '%s': %w", path, err)
	}
	r.Emit(&event.Message{Text: "\tto retry, use: --limit @" + path})
	return nil
}
