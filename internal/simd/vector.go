package simd

import (
	"slices"

	"github.com/tphakala/simd/f32"
	"github.com/tphakala/simd/f64"
)

// Dot returns the inner product of a and b.
func Dot[T Float](a, b []T) (sum T) {
	b = b[:len(a)]
	if !useLibrary {
		for i, v := range a {
			sum += v * b[i]
		}
		return sum
	}
	if single, ok := any(a).([]float32); ok {
		return T(f32.DotProduct(single, any(b).([]float32)))
	}
	return T(f64.DotProduct(any(a).([]float64), any(b).([]float64)))
}

// AddScaled adds alpha src to dst.
func AddScaled[T Float](dst []T, alpha T, src []T) {
	src = src[:len(dst)]
	if !useLibrary {
		for i, v := range src {
			dst[i] += alpha * v
		}
		return
	}
	if single, ok := any(dst).([]float32); ok {
		f32.AddScaled(single, float32(alpha), any(src).([]float32))
		return
	}
	f64.AddScaled(any(dst).([]float64), float64(alpha), any(src).([]float64))
}

// Scale multiplies dst by alpha.
func Scale[T Float](dst []T, alpha T) {
	if !useLibrary {
		for i := range dst {
			dst[i] *= alpha
		}
		return
	}
	if single, ok := any(dst).([]float32); ok {
		f32.Scale(single, single, float32(alpha))
		return
	}
	f64.Scale(any(dst).([]float64), any(dst).([]float64), float64(alpha))
}

// Bounds returns the least and greatest of some values, none of which may be NaN.
func Bounds(values []float32) (lo, hi float32) {
	if !useLibrary {
		return slices.Min(values), slices.Max(values)
	}
	return f32.Min(values), f32.Max(values)
}
