//go:build !linux

package helm

import (
	"os"

	"goplay/internal/sdk/host"
)

// createPrivate makes a file in the task's private folder, as only Linux has files in memory.
func createPrivate(h host.Host) (file *os.File, path string, err error) {
	folder, err := h.Scratch()
	if err != nil {
		return nil, "", err
	}
	if file, err = os.CreateTemp(folder, "helm"); err != nil {
		return nil, "", err
	}
	return file, file.Name(), nil
}
