package packages

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"goplay/internal/sdk/host"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
)

// A package manager rewrites its caches and logs even to answer a question. Each function here gives a command its
// traceless form, in which the program works on a copy in the task's scratch folder.

// redirection fills the scratch folder, and gives the options and variables that point a program at it.
type redirection func(h host.Host, scratch string) (options, env []string, err error)

func redirected(command host.Command, redirect redirection) host.Command {
	plain := command
	command.Traceless = func(h host.Host) (host.Command, error) {
		scratch, err := h.Scratch()
		if err != nil {
			return host.Command{}, err
		}
		options, env, err := redirect(h, scratch)
		traceless := plain
		traceless.Argv = slices.Concat(plain.Argv[:1], options, plain.Argv[1:])
		traceless.Env = slices.Concat(plain.Env, env)
		return traceless, err
	}
	return command
}

func tracelessApt(command host.Command) host.Command {
	return redirected(command, func(h host.Host, scratch string) (options, env []string, err error) {
		if path.Base(command.Argv[0]) == "dpkg" {
			return []string{"--log=/dev/null"}, nil, nil
		}
		options = []string{"-o", "Dir::Log=" + scratch, "-o", "Dir::Aptitude::state=" + scratch + "/aptitude"}
		for _, name := range []string{"pkgcache", "srcpkgcache"} {
			copied := scratch + "/" + name + ".bin"
			options = append(options, "-o", "Dir::Cache::"+name+"="+copied)
			err = errors.Join(err, mirror(h, "/var/cache/apt/"+name+".bin", copied))
		}
		return options, nil, errors.Join(err, mirror(h, "/var/lib/aptitude", scratch+"/aptitude"))
	})
}

// tracelessAptKey keeps apt-key from making a keyring that is missing.
func tracelessAptKey(command host.Command, keyring string) host.Command {
	plain := command
	command.Traceless = func(h host.Host) (host.Command, error) {
		if keyring == "" || hostfs.Exists(h, keyring) {
			return plain, nil
		}
		scratch, err := h.Scratch()
		traceless := plain
		traceless.Argv = slices.Clone(plain.Argv)
		traceless.Argv[slices.Index(plain.Argv, "--keyring")+1] = scratch + "/empty.gpg"
		return traceless, err
	}
	return command
}

func (t *dnfTask) traceless(command host.Command) host.Command {
	return redirected(command, func(h host.Host, scratch string) (options, env []string, err error) {
		if t.root != "/" {
			return nil, nil, errors.New("the package manager would write its cache under installroot")
		}
		cache, state := scratch+"/cache", scratch+"/state"
		hostCache, hostState := "/var/cache/dnf", "/var/lib/dnf"
		// These plugins rewrite repository files and an index of their own whenever they are loaded.
		const writingPlugins = "--disableplugin=subscription-manager,product-id,generate_completion_cache"
		switch t.generation {
		case yum3:
			hostCache, hostState = "/var/cache/yum", "/var/lib/yum"
			options = []string{"--setopt=cachedir=" + cache + "/$basearch/$releasever", "--setopt=logfile=/dev/null", writingPlugins}
		case dnf4:
			options = []string{"--setopt=cachedir=" + cache, "--setopt=logdir=" + scratch, writingPlugins}
		case dnf5:
			hostCache = "/var/cache/libdnf5"
			options = []string{"--setopt=cachedir=" + cache, "--setopt=system_cachedir=" + cache, "--setopt=logdir=" + scratch}
		}
		err = errors.Join(mirror(h, hostCache, cache), mirror(h, hostState, state))
		return append(options, "--setopt=persistdir="+state), nil, err
	})
}

func tracelessZypper(command host.Command, refreshes bool) host.Command {
	return redirected(command, func(h host.Host, scratch string) (options, env []string, err error) {
		if path.Base(command.Argv[0]) != "zypper" {
			return nil, nil, errors.New("transactional-update would make a snapshot")
		}
		if services, _ := h.ReadDir("/etc/zypp/services.d"); refreshes && len(services) > 0 {
			return nil, nil, errors.New("zypper would let its services rewrite the list of repositories")
		}
		env = []string{"ZYPP_LOGFILE=" + scratch + "/zypper.log", "ZYPP_LOCKFILE_ROOT=" + scratch}
		return []string{"--cache-dir", scratch + "/cache"}, env, mirror(h, "/var/cache/zypp", scratch+"/cache")
	})
}

// tracelessPacman catches the package that pacman downloads to learn the name behind a URL.
func tracelessPacman(command host.Command) host.Command {
	return redirected(command, func(_ host.Host, scratch string) (options, env []string, err error) {
		return []string{"--cachedir", scratch}, nil, nil
	})
}

// tracelessPip keeps pip from looking for its own new release, and from noting when it did.
func tracelessPip(command host.Command) host.Command {
	return redirected(command, func(_ host.Host, scratch string) (options, env []string, err error) {
		return nil, []string{"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_CACHE_DIR=" + scratch}, nil
	})
}

// mirror copies a cache once, with its times, which say how fresh it is. It leaves out downloaded packages, and what
// this user may not read.
func mirror(h host.Host, from, to string) error {
	info, err := h.Lstat(from)
	if err != nil || hostfs.Lexists(h, to) || path.Base(from) == "packages" {
		return nil
	}
	switch {
	case info.IsDir():
		err = mirrorFolder(h, from, to)
	case info.IsRegular():
		err = fileattr.Clone(h, from, to)
	default:
		return nil
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	if err != nil {
		return err
	}
	return h.Chtimes(to, info.Accessed, info.Modified)
}

func mirrorFolder(h host.Host, from, to string) error {
	names, err := h.ReadDir(from)
	if err != nil {
		return err
	}
	if err := h.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, name := range names {
		if err := mirror(h, from+"/"+name, to+"/"+name); err != nil {
			return err
		}
	}
	return nil
}
