package modgen

import (
	"archive/tar"
	"path"
	"slices"
)

// texts are contents with the line endings and bytes that editors of files get wrong.
var texts = []string{
	"one\ntwo\nthree\n", "one\ntwo\nthree\n", "one\ntwo\nthree", "", "\n", "one\r\ntwo\r\n", "one\n\n\ntwo\none\n",
	"caf\u00e9\ntwo\n", "caf\xe9\ntwo\n", "one\x00two\n",
}

func (d *drawing) add(kind byte, name, content string, mode int64) {
	if slices.ContainsFunc(d.Files, func(f File) bool { return f.Path == name }) {
		return
	}
	d.Files = append(d.Files, File{Path: name, Kind: kind, Content: []byte(content), Mode: mode, Owner: pick(d, d.User, d.User, d.User, "app", "root")})
}

func (d *drawing) file(name, content string) string {
	d.add(tar.TypeReg, name, content, pick[int64](d, 0o644, 0o644, 0o644, 0o600, 0o755, 0o444, 0o664, 0o4755))
	return name
}

func (d *drawing) folder(name string) string {
	d.add(tar.TypeDir, name, "", pick[int64](d, 0o755, 0o755, 0o755, 0o750, 0o2775, 0o1777))
	return name
}

func (d *drawing) symlink(name, target string) string {
	d.add(tar.TypeSymlink, name, target, 0o777)
	return name
}

// systemFile is a file that root owns and everybody reads.
func (d *drawing) systemFile(name, content string) {
	d.Files = append(d.Files, File{Path: name, Kind: tar.TypeReg, Content: []byte(content), Mode: 0o644, Owner: "root"})
}

// tree makes a folder with a few of every kind of entry.
func (d *drawing) tree(root string) string {
	d.folder(root)
	d.file(root+"/a.txt", "one\ntwo\n")
	if d.chance(70) {
		d.folder(root + "/sub")
		d.file(root+"/sub/b.log", pick(d, texts...))
	}
	if d.chance(40) {
		d.file(root+"/.hidden", "three\n")
	}
	if d.chance(30) {
		d.folder(root + "/empty")
	}
	if d.chance(40) {
		d.symlink(root+"/link", pick(d, "a.txt", "a.txt", "sub", "nowhere", root+"/a.txt"))
	}
	return root
}

// kind is what stands at a path.
type kind int

const (
	missing kind = iota
	missingParent
	regular
	emptyFolder
	fullFolder
	linkToFile
	linkToFolder
	danglingLink
	loopingLink
	hardLink
	underFile
)

var (
	anyKind = []kind{
		missing, missing, missingParent, regular, regular, regular, emptyFolder, fullFolder, fullFolder,
		linkToFile, linkToFolder, danglingLink, loopingLink, hardLink, underFile,
	}
	mostlyFiles   = append(slices.Repeat([]kind{regular}, 30), anyKind...)
	mostlyFolders = append(slices.Repeat([]kind{emptyFolder, fullFolder}, 15), anyKind...)
	mostlyMissing = append(slices.Repeat([]kind{missing, regular}, 10), anyKind...)
)

// place puts one of the kinds at a path that starts with stem, and returns that path. A file holds one of contents.
func (d *drawing) place(stem string, kinds []kind, contents ...string) string {
	name := stem + pick(d, "", "", "", "", "", ".conf", " two words", "-\u00e9", "'s", "[1]")
	content := pick(d, contents...)
	switch pick(d, kinds...) {
	case missingParent:
		return name + "/in/new"
	case regular:
		d.file(name, content)
	case emptyFolder:
		d.folder(name)
	case fullFolder:
		d.tree(name)
	case linkToFile:
		d.symlink(name, path.Base(d.file(stem+"-real", content)))
	case linkToFolder:
		d.symlink(name, d.tree(stem+"-real"))
	case danglingLink:
		d.symlink(name, "nowhere")
	case loopingLink:
		d.symlink(name, path.Base(name))
	case hardLink:
		d.add(tar.TypeLink, name, d.file(stem+"-real", content), 0o644)
	case underFile:
		return d.file(name, content) + "/under"
	}
	return name
}

// target is a place in WorkFolder, which one call in five spells in an odd way.
func (d *drawing) target(stem string, kinds []kind, contents ...string) string {
	if contents == nil {
		contents = texts
	}
	name := d.place(WorkFolder+"/"+stem, kinds, contents...)[len(WorkFolder)+1:]
	if d.chance(80) {
		return WorkFolder + "/" + name
	}
	return pick(d,
		WorkFolder+"/"+name+"/", WorkFolder+"//"+name, WorkFolder+"/./"+name, WorkFolder+"/../work/"+name,
		"../work/"+name, "~/../.."+WorkFolder+"/"+name, "$HOME/../.."+WorkFolder+"/"+name)
}

// source is a place among the playbook's files, by its full path or as an action searches for it.
func (d *drawing) source(kinds []kind, contents ...string) string {
	name := d.place(PlayFolder+"/source", kinds, contents...)
	return pick(d, name, name[len(PlayFolder)+1:])
}

// sometimesUnprivileged comes first in a recipe, so that most of the state belongs to the user.
func (d *drawing) sometimesUnprivileged() {
	d.User = pick(d, "root", "root", "root", "root", "root", "app")
}

// layout is the call's files, in their folders and with its playbook.
func (c Call) layout() ([]File, error) {
	playbook, err := c.PlaybookText()
	return append([]File{
		{Path: PlayFolder, Kind: tar.TypeDir, Mode: 0o755, Owner: c.User},
		{Path: WorkFolder, Kind: tar.TypeDir, Mode: 0o755, Owner: c.User},
		{Path: Playbook, Kind: tar.TypeReg, Content: playbook, Mode: 0o644, Owner: c.User},
	}, c.Files...), err
}
