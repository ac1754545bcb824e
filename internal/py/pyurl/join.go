package pyurl

import (
	"slices"
	"strings"
)

// String is urlunsplit, which leaves out an empty query or fragment.
func (u URL) String() string {
	text := u.Path
	if u.Location != "" || strings.HasPrefix(text, "//") {
		if text != "" && text[0] != '/' {
			text = "/" + text
		}
		text = "//" + u.Location + text
	}
	if u.Scheme != "" {
		text = u.Scheme + ":" + text
	}
	if u.Query != "" {
		text += "?" + u.Query
	}
	if u.Fragment != "" {
		text += "#" + u.Fragment
	}
	return text
}

// Join is urljoin, for a base such as an http URL: it resolves a reference, and changes no escape.
func Join(base, reference string) (string, error) {
	if reference == "" {
		return base, nil
	}
	from, err := Split(base)
	if err != nil {
		return "", err
	}
	to, err := Split(reference)
	if err != nil {
		return "", err
	}
	if to.Scheme != "" && to.Scheme != from.Scheme {
		return reference, nil
	}
	to.Scheme = from.Scheme
	if to.Location != "" {
		return to.String(), nil
	}
	to.Location = from.Location
	switch {
	case to.Path != "":
		to.Path = joinPaths(from.Path, to.Path)
	case to.Query == "":
		to.Path, to.Query = from.Path, from.Query
	default:
		to.Path = from.Path
	}
	return to.String(), nil
}

func joinPaths(base, reference string) string {
	isRelative := reference[0] != '/'
	if isRelative {
		reference = base[:strings.LastIndexByte(base, '/')+1] + reference
		for strings.Contains(reference, "//") {
			reference = strings.ReplaceAll(reference, "//", "/")
		}
	}
	segments := strings.Split(reference, "/")
	var kept []string
	for _, segment := range segments {
		if segment == ".." {
			kept = kept[:max(0, len(kept)-1)]
		} else if segment != "." {
			kept = append(kept, segment)
		}
	}
	if slices.Contains([]string{".", ".."}, segments[len(segments)-1]) {
		kept = append(kept, "")
	}
	return "/" + strings.TrimPrefix(strings.Join(kept, "/"), "/")
}
