package dialect

// Modules holds the differences in what modules do and return.
type Modules struct{}

func modulesOf(Version) Modules { return Modules{} }
