// Package web makes a module's requests from its Host, and words their outcome as Ansible's modules do.
package web

import (
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyurl"
)

// FileName is the last part of a URL's path, with its escapes.
func FileName(address string) string {
	parts, _ := pyurl.Split(address)
	return FirstFileName(parts.Path)
}

// FirstFileName gives the last part of the first path that ends in a file's name. It never leads out of a folder.
func FirstFileName(paths ...string) string {
	for _, path := range paths {
		if name := pypath.Base(path); name != "" && name != "." && name != ".." {
			return name
		}
	}
	return "index.html"
}
