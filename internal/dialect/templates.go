package dialect

// Templates holds the differences in how templates are evaluated.
type Templates struct {
	// NativeValues: a template gives a value of any type, and its result is never evaluated again.
	NativeValues bool
}

func templatesOf(v Version) Templates {
	return Templates{NativeValues: v.since(19)}
}
