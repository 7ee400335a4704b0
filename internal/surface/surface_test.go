package surface

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/mesh"
)

// lay makes a template of one mesh, and lays it on that and on another, in any pose.
func lay(t *testing.T, from, to *mesh.Mesh, upright bool) (source, target *Layout, partial bool) {
	t.Helper()
	first, freedom := ScanMesh(from, 0), Freedom{Dim: 3, Mirror: !upright}
	template, faces := NewTemplate(from, first.Frame.Inverse(), 200, 0)
	if len(faces) == 0 {
		t.Fatal("the template has no faces")
	}
	w, atlas := NewWarper(template), Atlas{Freedom: freedom, Sketches: []Cloud{first.Sketch}, Upright: upright}
	own := w.Fit(first, 0, []Pose{{Motion: group.Identity()}})
	own.Refine(from)
	scan := ScanMesh(to, 0)
	fit := w.Fit(scan, 1, atlas.Place(scan)).OrPart(freedom, own.Cost)
	fit.Refine(to)
	return w.Lay(own.Warp(), from, false), w.Lay(WarpOf(fit.Warp().Floats()), to, fit.Partial()), fit.Partial()
}

// checkCarried makes sure that points on the source land within so many radii of where they should.
func checkCarried(t *testing.T, source, target *Layout, from, want [][3]float64, bound float64) (missing []bool) {
	t.Helper()
	got, missing := target.Place(source.Home(from))
	for l := range want {
		if miss := floats.Distance(got[l][:], want[l][:], 2) / target.radius; miss > bound && !missing[l] || miss > 6*bound {
			t.Errorf("landmark %d lands %.3f radii off", l, miss)
		}
	}
	return missing
}

func TestALongBoneIsFoundInAnyPoseAndMesh(t *testing.T) {
	from, tops := synth.Bone(40, 0.1)
	to, want := synth.Bone(55, 0.35)
	pose := synth.AnyPose(rand.New(rand.NewPCG(1, 2)), true)
	source, target, partial := lay(t, from, to.Moved(pose), false)
	if checkCarried(t, source, target, tops, movedPoints(want, pose), 0.04); partial || target.Pose().Det() > 0 {
		t.Errorf("partial %v, pose %v", partial, target.Pose())
	}
}

func TestABrokenBoneIsPosedByWhatIsThere(t *testing.T) {
	whole, tops := synth.Bone(40, 0.2)
	pose := synth.AnyPose(rand.New(rand.NewPCG(3, 4)), false)
	broken := synth.Without(whole, func(p [3]float64) bool { return p[0] < -1 }).Moved(pose)
	source, target, partial := lay(t, whole, broken, false)
	if missing := checkCarried(t, source, target, tops, movedPoints(tops, pose), 0.04); !partial || !slices.Equal(missing, []bool{false, true, true, false}) {
		t.Errorf("partial %v, missing %v", partial, missing)
	}
}

func TestTheSidesOfAThinWallStayApart(t *testing.T) {
	shell := func(length float64, rings int) (*mesh.Mesh, [][3]float64) {
		wall := func(scale float64) *mesh.Mesh {
			return synth.Globe(rings, func(x, y, z float64) [3]float64 {
				return [3]float64{scale * length * x, scale * 1.2 * y, scale * 0.8 * z}
			})
		}
		m, inner := wall(1), wall(0.95).TurnedOver()
		for _, f := range inner.Faces {
			n := int32(len(inner.Vertices))
			m.Faces = append(m.Faces, [3]int32{f[0] + n, f[1] + n, f[2] + n})
		}
		m.Vertices = append(m.Vertices, inner.Vertices...)
		return m, [][3]float64{{length, 0, 0}, {0.95 * length, 0, 0}, {0, 0, 0.8}, {0, 0, 0.76}}
	}
	from, marks := shell(1.7, 40)
	to, want := shell(2.2, 47)
	source, target, _ := lay(t, from, to, true)
	checkCarried(t, source, target, marks, want, 0.06)
	if got, _ := target.Place(source.Home(marks)); got[2][2] < 0.79 || got[3][2] > 0.77 {
		t.Errorf("the outer and inner landmarks are at heights %.3f and %.3f", got[2][2], got[3][2])
	}
}

func TestABumpIsFollowedFartherThanItsWidth(t *testing.T) {
	bumpy := func(at float64) (*mesh.Mesh, [][3]float64) {
		return synth.Globe(60, func(x, y, z float64) [3]float64 {
			x, y, z = 2*x, 1.2*y, 0.8*z
			if z > 0 {
				z += 0.5 * math.Exp(-((x-at)*(x-at)+y*y)/0.08)
			}
			return [3]float64{x, y, z}
		}), [][3]float64{{at, 0, 0.5 + 0.8*math.Sqrt(1-at*at/4)}, {2, 0, 0}, {0, 1.2, 0}}
	}
	from, marks := bumpy(0)
	to, want := bumpy(0.9)
	source, target, _ := lay(t, from, to, true)
	checkCarried(t, source, target, marks, want, 0.08)
}

func TestAMappingInverts(t *testing.T) {
	bone, _ := synth.Bone(20, 0)
	w := NewWarper(TemplateOf(ScanMesh(bone, 0).Fine))
	var warp Warp
	for _, p := range w.fields.controls {
		warp.Controls = append(warp.Controls, [3]float64{3*p.X + 7, 3*p.Y + p.X*p.X, 2 * p.Z})
	}
	m := w.mapOf(warp)
	for j, p := range w.Samples[:200].Positions() {
		q := m.apply(p)
		if back := m.invert(q); floats.Distance(back[:], p[:], 2) > 1e-4 || j < len(warp.Controls) && floats.Distance(q[:], warp.Controls[j][:], 2) > 1e-2 {
			t.Fatalf("sample %d at %v goes to %v, and comes back to %v", j, p, q, back)
		}
	}
}

func TestASkinFollowsItsAnchors(t *testing.T) {
	straight, _ := synth.Bone(40, 0)
	bowed, _ := synth.Bone(40, 0.4)
	bowed = bowed.Moved(synth.AnyPose(rand.New(rand.NewPCG(5, 6)), true))
	var anchors, places [][3]float64
	for _, v := range mesh.Spread(straight.Vertices, 400) {
		anchors, places = append(anchors, straight.Vertices[v]), append(places, bowed.Vertices[v])
	}
	got := NewSkin(straight, anchors).Over(places, true)
	_, radius, _ := extentOf(bowed)
	for v, p := range Shrink(got, bowed).Vertices {
		if miss := floats.Distance(p[:], bowed.Vertices[v][:], 2) / radius; miss > 0.01 {
			t.Fatalf("vertex %d is %.3f radii off", v, miss)
		}
	}
	if !slices.Equal(got.Faces, bowed.Faces) || len(got.Rim()) > 0 {
		t.Error("the skin is open, or wound inward")
	}
}
