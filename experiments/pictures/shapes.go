package main

import (
	"context"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"golang.org/x/image/draw"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/internal/synth"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/model"
)

// shapes shows teeth in the poses that they came in, and under them their first mode from
// -2 to +2 deviations. Places that the fit found to correspond have one colour.
func shapes(ctx context.Context) (image.Image, error) {
	const count, columns, side = 24, 6, height / 2
	random := rand.New(rand.NewPCG(1, 0))
	var teeth item.List
	var poses []group.Transform
	for range count {
		pose := synth.AnyPose(random, false)
		teeth, poses = append(teeth, item.Item{Mesh: tooth(random).Moved(pose)}), append(poses, pose)
	}
	result, err := model.Fit(ctx, teeth, model.Options{})
	if err != nil {
		return nil, err
	}
	first, err := result.Item(0)
	if err != nil {
		return nil, err
	}
	upright := poses[0].Inverse().Mul(first.Pose) // from the common frame to the one that teeth are made in
	mean, err := result.Model.Draw(nil)
	if err != nil {
		return nil, err
	}
	colours := coloursByPlace(mean.Mesh.Moved(upright))
	page := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(page, page.Rect, image.Black, image.Point{}, draw.Src)
	for column := range columns {
		fitted, err := result.Item(column)
		if err != nil {
			return nil, err
		}
		scan, err := result.Model.Remeshed(teeth[column], fitted)
		if err != nil {
			return nil, err
		}
		drawn, err := result.Model.Draw(result.Model.Along(0, 4*float64(column)/(columns-1)-2))
		if err != nil {
			return nil, err
		}
		place(page, render(scan, colours, 3*side), column*side, 0, side, 2)
		place(page, render(drawn.Mesh.Moved(upright), colours, 3*side), column*side, side, side, 2)
	}
	return page, nil
}

// tooth returns a closed surface with four cusps towards +y, and two unlike roots of random length and spread.
func tooth(random *rand.Rand) *mesh.Mesh {
	length, spread := 1+0.22*random.NormFloat64(), 1+0.12*random.NormFloat64()
	type bump struct {
		towards           r3.Vec
		height, sharpness float64
	}
	bumps := []bump{{r3.Vec{X: -0.42 * spread, Y: -1}, 1.5 * length, 26}, {r3.Vec{X: 0.5 * spread, Y: -1, Z: 0.15}, 1.15 * length, 30}}
	for k, height := range []float64{0.62, 0.4, 0.5, 0.3} {
		bumps = append(bumps, bump{r3.Vec{X: float64(k%2)*1.7 - 0.85, Y: 1, Z: float64(k/2)*1.3 - 0.65}, height + 0.05*random.NormFloat64(), 16})
	}
	const rings, around = 64, 96
	m := new(mesh.Mesh)
	for v := range int32((rings + 1) * around) {
		latitude, longitude := math.Pi*float64(v/around)/rings, 2*math.Pi*float64(v%around)/around
		d := r3.Vec{X: math.Sin(latitude) * math.Cos(longitude), Y: math.Sin(latitude) * math.Sin(longitude), Z: math.Cos(latitude)}
		radius := 0.8
		for _, b := range bumps {
			radius += b.height * math.Exp(b.sharpness*(r3.Dot(d, r3.Unit(b.towards))-1))
		}
		m.Vertices = append(m.Vertices, [3]float64{radius * d.X, radius * d.Y, 0.85 * radius * d.Z})
		if next := v - v%around + (v+1)%around; v >= around {
			m.Faces = append(m.Faces, [3]int32{v - around, v, next}, [3]int32{v - around, next, next - around})
		}
	}
	return m.Cleaned()
}

// coloursByPlace gives each vertex red, green and blue, from 0 to 1, by where it lies.
func coloursByPlace(m *mesh.Mesh) (colours [][3]float64) {
	for _, p := range inUnitBall(m) {
		tint := func(v float64) float64 { return 0.62 + 0.38*math.Tanh(2.2*v) }
		colours = append(colours, [3]float64{tint(p[1] + 0.5*p[0] + 0.15), tint(0.3*p[1] - p[0] + 0.1), tint(-p[1] + 0.4*p[2])})
	}
	return colours
}

// inUnitBall returns the vertices, centred on their bounding box and scaled to fit.
func inUnitBall(m *mesh.Mesh) [][3]float64 {
	low, high := m.Vertices[0], m.Vertices[0]
	for _, p := range m.Vertices {
		for k, v := range p {
			low[k], high[k] = min(low[k], v), max(high[k], v)
		}
	}
	centred, reach := m.Moved(group.Shift(-(low[0]+high[0])/2, -(low[1]+high[1])/2, -(low[2]+high[2])/2)), 0.0
	for _, p := range centred.Vertices {
		reach = max(reach, math.Sqrt(p[0]*p[0]+p[1]*p[1]+p[2]*p[2]))
	}
	return centred.Moved(group.Scale(1/reach, 3)).Vertices
}

// render draws a mesh as seen from +z, lit from the upper left, with a depth buffer.
func render(m *mesh.Mesh, colours [][3]float64, side int) image.Image {
	points, normals := inUnitBall(m), m.Normals()
	for v, p := range points {
		points[v] = [3]float64{(1 + p[0]) / 2 * float64(side-1), (1 - p[1]) / 2 * float64(side-1), 2 + p[2]}
	}
	cell, nearest := image.NewRGBA(image.Rect(0, 0, side, side)), make([]float64, side*side)
	draw.Draw(cell, cell.Rect, image.Black, image.Point{}, draw.Src)
	for _, face := range m.Faces {
		a, b, c := points[face[0]], points[face[1]], points[face[2]]
		for y := int(min(a[1], b[1], c[1])); y <= int(max(a[1], b[1], c[1])); y++ {
			for x := int(min(a[0], b[0], c[0])); x <= int(max(a[0], b[0], c[0])); x++ {
				p, whole := [3]float64{float64(x), float64(y)}, signedArea(a, b, c)
				shares := [3]float64{signedArea(p, b, c) / whole, signedArea(a, p, c) / whole, signedArea(a, b, p) / whole}
				depth := shares[0]*a[2] + shares[1]*b[2] + shares[2]*c[2]
				if inside := min(shares[0], shares[1], shares[2]) >= 0; !inside || depth <= nearest[y*side+x] {
					continue
				}
				var rgb [3]float64
				for corner, v := range face {
					light := 0.3 + 0.7*max(-0.36*normals[v][0]+0.48*normals[v][1]+0.8*normals[v][2], 0)
					for k := range rgb {
						rgb[k] += 255 * shares[corner] * light * colours[v][k]
					}
				}
				nearest[y*side+x] = depth
				cell.SetRGBA(x, y, color.RGBA{uint8(rgb[0]), uint8(rgb[1]), uint8(rgb[2]), 255})
			}
		}
	}
	return cell
}

// signedArea is twice that of a triangle's shadow on the plane z = 0.
func signedArea(a, b, c [3]float64) float64 { return (b[0]-a[0])*(c[1]-a[1]) - (b[1]-a[1])*(c[0]-a[0]) }
