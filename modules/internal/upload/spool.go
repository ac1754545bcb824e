package upload

import (
	"path"

	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// Spool saves a call's payload in its scratch folder, for a module that reads it more than once.
func Spool(call *module.Call, name string) (string, error) {
	scratch, err := call.Host.Scratch()
	if err != nil {
		return "", err
	}
	content, err := call.Payload.Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	name = path.Join(scratch, name)
	return name, call.Host.WriteFile(name, content, host.WriteOptions{})
}
