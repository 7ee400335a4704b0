// Package mesh holds triangle meshes and the geometry that shape models need of them.
package mesh

// A Mesh is a triangulated surface, open or closed.
type Mesh struct {
	Vertices [][3]float64
	Faces    [][3]int32 // indices into Vertices
}
