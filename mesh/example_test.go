package mesh_test

import (
	"fmt"

	"github.com/congeal/congeal/mesh"
)

func ExampleIsosurface() {
	m, err := mesh.Isosurface(mesh.Mask{Size: [3]int{1, 1, 1}, Inside: []bool{true}, Steps: [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})
	fmt.Println(len(m.Faces), len(m.Rim()), err)
	// Output: 8 0 <nil>
}

func ExampleLocator_Closest() {
	triangle := &mesh.Mesh{Vertices: [][3]float64{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}, Faces: [][3]int32{{0, 1, 2}}}
	spot, distance := triangle.Locator().Closest([3]float64{1, 2, 5})
	fmt.Println(triangle.At(spot), distance)
	// Output: [1 2 0] 5
}
