package dialect

// Output holds the differences in what is printed.
type Output struct{}

func outputOf(Version) Output { return Output{} }
