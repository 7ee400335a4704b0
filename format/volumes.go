package format

import (
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
)

// surfaceOf makes a kind's reader that gives the surface of a segmented volume.
func surfaceOf(decode func([]byte) (mesh.Mask, error)) func(*file) (item.Item, error) {
	return decoding(func(data []byte) (item.Item, error) {
		mask, err := decode(data)
		if err != nil {
			return item.Item{}, err
		}
		surface, err := mesh.Isosurface(mask)
		return item.Item{Mesh: surface}, err
	})
}
