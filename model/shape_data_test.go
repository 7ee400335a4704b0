package model_test

import (
	"archive/zip"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/model/internal/core"
	"github.com/congeal/congeal/model/internal/shapes"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readSkull(path string) (*mesh.Mesh, bag.Bag) {
	file := must(zip.OpenReader(path))
	defer file.Close()
	array := func(name string) bag.Bag {
		values, _, err := npy.Read[float64](must(file.Open(name + ".npy")))
		return bag.Bag{Dim: 3, Data: must(values, err)}
	}
	m, face := &mesh.Mesh{Vertices: core.Positions(array("microns").Moved(group.Scale(0.001, 3), 3), 3)}, [3]int32{}
	for _, step := range core.Positions(array("face_steps"), 3) {
		face = [3]int32{face[0] + int32(step[0]), face[1] + int32(step[1]), face[2] + int32(step[2])}
		m.Faces = append(m.Faces, face)
	}
	return m, array("landmarks")
}

func readTooth(path string) (*mesh.Mesh, bag.Bag) {
	marks := must(format.ReadPoints(filepath.Join(path, "../../landmarks", strings.TrimSuffix(filepath.Base(path), ".off")+".csv")))
	return must(must(format.Open([]string{path}, format.Options{})).Item(0)).Mesh, bag.Bag{Dim: 3, Data: marks.Data[:3*16]}
}

// BenchmarkPublishedLandmarks carries landmarks among the specimens of CONGEAL_DATA, each in a random pose. It gives
// their root mean square error over that of the closest points when the pose is taken from the true landmarks.
func BenchmarkPublishedLandmarks(b *testing.B) {
	const sources = 3
	for pattern, read := range map[string]func(string) (*mesh.Mesh, bag.Bag){"skulls/*.npz": readSkull, "teeth/meshes/*.off": readTooth} {
		name, _, _ := strings.Cut(pattern, "/")
		b.Run(name, func(b *testing.B) {
			paths, random := must(filepath.Glob(photoPath(b, pattern))), rand.New(rand.NewPCG(1, 2))
			var items item.List
			var known []model.Source
			for i, k := range random.Perm(len(paths)) {
				m, marks := read(paths[k])
				pose := synth.AnyPose(random, false)
				items, known = append(items, item.Item{Mesh: m.Moved(pose)}), append(known, model.Source{Item: i, Landmarks: marks.Moved(pose, 3)})
			}
			var m *model.Model
			for b.Loop() {
				m = must(model.Fit(b.Context(), items, model.Options{Mirror: name == "teeth"})).Model
			}
			miss := func(i int, found bag.Bag) float64 {
				return floats.Distance(found.Data, known[i].Landmarks.Data, 2) / known[i].Landmarks.Radius(3)
			}
			var one, three, posed float64
			together := must(m.TransferFrom(b.Context(), items, known[:sources], nil))
			for s := range sources {
				singly := must(m.TransferFrom(b.Context(), items, known[s:s+1], nil))
				for i := sources; i < len(items); i++ {
					closest, locator := known[s].Landmarks.Moved(shapes.Procrustes(known[s].Landmarks, known[i].Landmarks, group.Similarity, m.Mirror), 3), items[i].Mesh.Locator()
					for l, p := range core.Positions(closest, 3) {
						spot, _ := locator.Closest(p)
						p = items[i].Mesh.At(spot)
						copy(closest.At(l), p[:])
					}
					one, three, posed = one+miss(i, singly[i].Landmarks), three+miss(i, together[i].Landmarks), posed+miss(i, closest)
				}
			}
			if math.IsNaN(one + three) {
				b.Fatal("an item got no landmarks")
			}
			b.ReportMetric(one/posed, "one-source")
			b.ReportMetric(three/posed, "three-sources")
		})
	}
}
