package fileattr

import (
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
)

// ResolveMode returns the permissions that a `mode` parameter asks of a file.
func ResolveMode(mode value.Value, file *host.FileInfo, umask uint32) (uint32, *module.Failure) {
	if perm, ok := numericMode(mode); ok {
		return perm, nil
	}
	text, isText := value.AsString(mode)
	if !isText {
		return 0, Failf("mode must be in octal or symbolic form").With("details", "bad mode: "+value.Repr(mode))
	}
	perm := file.Perm
	for clause := range strings.SplitSeq(text, ",") {
		var ok bool
		if perm, ok = applyClause(clause, perm, file.IsDir(), umask); !ok {
			return 0, Failf("mode must be in octal or symbolic form").With("details", "bad symbolic permission for mode: "+clause)
		}
	}
	return perm, nil
}

func numericMode(mode value.Value) (uint32, bool) {
	switch mode := mode.(type) {
	case int:
		return uint32(mode), true
	case string:
		digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(mode)), "0o")
		perm, err := strconv.ParseUint(digits, 8, 31)
		return uint32(perm), err == nil
	}
	return 0, false
}

// applyClause applies one clause of chmod(1), such as "ug+rw-x".
func applyClause(clause string, perm uint32, isDir bool, umask uint32) (uint32, bool) {
	const operators = "+-="
	end := strings.IndexAny(clause+"=", operators)
	who, actions := clause[:end], clause[end:]
	if who != "" {
		umask = 0
	}
	if who == "" || who == "a" {
		who = "ugo"
	}
	if strings.Trim(who, "ugo") != "" {
		return 0, false
	}
	for actions != "" {
		end := 1 + strings.IndexAny(actions[1:]+"=", operators)
		operator, letters := actions[0], actions[1:end]
		actions = actions[end:]
		if strings.Trim(letters, "rwxXstugo") != "" {
			return 0, false
		}
		for _, class := range who {
			scope := classBits(class)
			bits := letterBits(letters, perm, isDir, umask) & scope
			switch operator {
			case '+':
				perm |= bits
			case '-':
				perm &^= bits
			default:
				perm = perm&^scope | bits
			}
		}
	}
	return perm, true
}

func classBits(class rune) uint32 {
	switch class {
	case 'u':
		return 0o4700
	case 'g':
		return 0o2070
	}
	return 0o1007
}

// letterBits gives what the letters mean for all three classes at once.
func letterBits(letters string, perm uint32, isDir bool, umask uint32) (bits uint32) {
	for _, letter := range letters {
		switch letter {
		case 'r':
			bits |= 0o444 &^ umask
		case 'w':
			bits |= 0o222 &^ umask
		case 'x':
			bits |= 0o111 &^ umask
		case 'X':
			if isDir || perm&0o111 != 0 {
				bits |= 0o111
			}
		case 's':
			bits |= 0o6000
		case 't':
			bits |= 0o1000
		case 'u':
			bits |= (perm >> 6 & 7) * 0o111
		case 'g':
			bits |= (perm >> 3 & 7) * 0o111
		case 'o':
			bits |= (perm & 7) * 0o111
		}
	}
	return bits
}
