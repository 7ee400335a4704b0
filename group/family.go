package group

// A Family is a subgroup of the affine maps. The empty Family asks for a default.
type Family string

// The families, each containing the ones before it.
const (
	None        Family = "none"
	Translation Family = "translation"
	Rigid       Family = "rigid"
	Similarity  Family = "similarity"
	Affine      Family = "affine"
)
