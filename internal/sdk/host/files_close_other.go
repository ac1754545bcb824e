//go:build !linux

package host

import "os"

func closeEverywhere(writer, _ *os.File) error { return writer.Close() }
