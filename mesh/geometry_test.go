package mesh

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
)

// globe returns the unit sphere, or with fewer than 2n rings a cap of it. Its faces crowd at the pole.
func globe(n, rings int) *Mesh {
	m := &Mesh{Vertices: [][3]float64{{0, 0, 1}}}
	at := func(ring, k int) int32 {
		if ring == 0 {
			return 0
		}
		return int32(1 + (ring-1)*n + k%n*min(2*n-ring, 1))
	}
	for ring := 1; ring <= rings; ring++ {
		sin, cos := math.Sincos(math.Pi * float64(ring) / float64(2*n))
		for k := range n {
			y, x := math.Sincos(2 * math.Pi * float64(k) / float64(n))
			m.Vertices = append(m.Vertices, [3]float64{sin * x, sin * y, cos})
			if ring < 2*n {
				m.Faces = append(m.Faces, [3]int32{at(ring-1, k), at(ring, k), at(ring, k+1)})
			}
			if ring > 1 {
				m.Faces = append(m.Faces, [3]int32{at(ring-1, k), at(ring, k+1), at(ring-1, k+1)})
			}
		}
	}
	return m
}

func inwardFaces(m *Mesh) (count int) {
	for f, face := range m.Faces {
		if r3.Dot(vec(m.Normal(int32(f))), m.vertex(face[0])) <= 0 {
			count++
		}
	}
	return count
}

func TestSampleIsEvenByArea(t *testing.T) {
	m := globe(40, 80)
	spots := m.Sample(1000, 1)
	for _, n := range []int{200, 1000} {
		var bands [4]int // equal in area, by Archimedes
		for _, spot := range spots[:n] {
			bands[int(2*(m.At(spot)[2]+1))]++
		}
		if slices.Max(bands[:])-slices.Min(bands[:]) > n/25 {
			t.Errorf("the first %d spots fall in bands as %v", n, bands)
		}
	}
	if flat := (&Mesh{Vertices: make([][3]float64, 3), Faces: [][3]int32{{0, 1, 2}}}); flat.Sample(5, 0) != nil {
		t.Error("a mesh with no area was sampled")
	}
}

func TestClosestBeatsEveryPointOfEveryFace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	point := func() [3]float64 {
		return [3]float64{1e6 + random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
	}
	m := new(Mesh)
	for v := range int32(40) {
		m.Vertices, m.Faces = append(m.Vertices, point()), append(m.Faces, [3]int32{v, v / 2, v / 3}) // the first few are degenerate
	}
	locator := m.Locator()
	for range 100 {
		p, least := point(), math.Inf(1)
		for f := range m.Faces {
			for k := range 41 * 41 {
				if u, v := float64(k/41)/40, float64(k%41)/40; u+v <= 1 {
					least = min(least, length(r3.Sub(vec(p), vec(m.At(Spot{int32(f), [3]float64{u, v, 1 - u - v}})))))
				}
			}
		}
		spot, distance := locator.Closest(p)
		if distance > least+1e-5 || slices.Min(spot.Weights[:]) < -1e-12 || math.Abs(length(r3.Sub(vec(p), vec(m.At(spot))))-distance) > 1e-8 {
			t.Fatalf("%v at %g; a grid finds %g", spot, distance, least)
		}
	}
}

func TestCleanedMendsWindingSeamsAndSpecks(t *testing.T) {
	dome, soup := globe(20, 20), new(Mesh)
	for f, face := range dome.Faces {
		if f%3 > 0 {
			face[0], face[1] = face[1], face[0]
		}
		n := int32(len(soup.Vertices))
		soup.Vertices = append(soup.Vertices, dome.Vertices[face[0]], dome.Vertices[face[1]], dome.Vertices[face[2]])
		soup.Faces = append(soup.Faces, [3]int32{n, n + 1, n + 2})
	}
	n := int32(len(soup.Vertices))
	soup.Vertices = append(soup.Vertices, [3]float64{5, 0, 0}, [3]float64{5, 0.1, 0}, [3]float64{5, 0, 0.1})
	soup.Faces = append(soup.Faces, [3]int32{n, n + 1, n + 2})
	for name, m := range map[string]*Mesh{"soup": soup, "inside out": dome.TurnedOver(), "mirrored": dome.Moved(group.Planar(-1, 0, 0, 0, 1, 0))} {
		if m = m.Cleaned(); len(m.Faces) != len(dome.Faces) || len(m.Rim()) != 20 || inwardFaces(m) > 0 {
			t.Errorf("%s: %d faces, %d of them inward, and %d open edges", name, len(m.Faces), inwardFaces(m), len(m.Rim()))
		}
	}
}

func TestRemeshKeepsTheTopology(t *testing.T) {
	for _, m := range []*Mesh{globe(30, 60), globe(30, 30), globe(4, 8)} {
		even := m.Remesh(300)
		rim := len(even.Rim())
		euler, want := len(even.Vertices)-(3*len(even.Faces)+rim)/2+len(even.Faces), 2-min(len(m.Rim()), 1)
		if len(even.Vertices) != 300 || euler != want || inwardFaces(even) > 0 || even.Area() < 0.9*m.Area() {
			t.Errorf("Euler number %d, want %d; %d faces inward; area %.2f of %.2f", euler, want, inwardFaces(even), even.Area(), m.Area())
		}
	}
}

func TestThroughANoisyScan(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var shell, ball, wire [][3]float64
	for range 4000 {
		p := unit(r3.Vec{X: random.NormFloat64(), Y: random.NormFloat64(), Z: random.NormFloat64()})
		shell = append(shell, array(r3.Scale(1+0.005*random.NormFloat64(), p)))
		ball = append(ball, array(r3.Scale(math.Cbrt(random.Float64()), p)))
		wire = append(wire, [3]float64{math.Cos(9 * p.X), math.Sin(9 * p.X), p.X})
	}
	if !LieOnSurface(shell) || LieOnSurface(ball) || LieOnSurface(wire) || LieOnSurface(shell[:50]) || LieOnSurface(make([][3]float64, 500)) {
		t.Error("only the dense shell is a surface")
	}
	if m := Through(shell); inwardFaces(m) > len(m.Faces)/200 || len(m.Rim()) > 20 || math.Abs(m.Area()/(4*math.Pi)-1) > 0.03 {
		t.Errorf("%d faces inward, %d open edges, area %.2f", inwardFaces(m), len(m.Rim()), m.Area())
	}
}

func TestCheckNamesThePlace(t *testing.T) {
	for want, m := range map[string]*Mesh{
		"face 0 names vertices [0 0 -1], but there are 1": {Vertices: make([][3]float64, 1), Faces: [][3]int32{{0, 0, -1}}},
		"vertex 0 is at [0 NaN 0]":                        {Vertices: [][3]float64{{0, math.NaN(), 0}}},
	} {
		if got := fmt.Sprint(m.Check()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// BenchmarkLargeMesh times all that a fit does at a mesh's full size of 100,000 vertices.
func BenchmarkLargeMesh(b *testing.B) {
	m := globe(224, 448)
	for b.Loop() {
		m.Cleaned().Sample(2048, 0)
		m.Locator()
	}
}
