package align

// A Model is a template in a common frame.
type Model struct{}
