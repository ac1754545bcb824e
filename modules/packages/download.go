package packages

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"path"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/web"
)

// textLimit bounds a key or another small document.
const textLimit = 16 << 20

func downloadText(ctx context.Context, h host.Host, address string, verify bool) (string, error) {
	body, err := web.Open(ctx, h, address, web.Options{Insecure: !verify})
	if err != nil {
		return "", err
	}
	defer body.Close()
	content, err := io.ReadAll(io.LimitReader(body, textLimit+1))
	if len(content) > textLimit {
		return "", errors.New("it is larger than 16 MiB")
	}
	return string(content), err
}

// downloadFile saves a URL in the task's scratch folder, under its own name: package managers look at the extension.
func downloadFile(ctx context.Context, h host.Host, address string, verify bool) (string, error) {
	scratch, err := h.Scratch()
	if err != nil {
		return "", err
	}
	folder := path.Join(scratch, rand.Text())
	if err := h.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	body, err := web.Open(ctx, h, address, web.Options{Insecure: !verify})
	if err != nil {
		return "", errors.New("Failure downloading " + address + ", " + err.Error())
	}
	defer body.Close()
	file := path.Join(folder, cmp.Or(web.FileName(address), "package"))
	return file, h.WriteFile(file, body, host.WriteOptions{})
}
