package rounds

import (
	"sync"

	"github.com/congeal/congeal/internal/simd"
)

// A Sum is what chunks contribute to a reduction, by name: vectors and planes,
// which add, and lists, which join in chunk order. The zero value is empty.
type Sum struct {
	Vectors map[string][]float64
	Planes  map[string][]float32
	Lists   map[string][]float64
}

// Vector returns the named accumulator of n numbers, at first zero.
func (s *Sum) Vector(name string, n int) []float64 { return entry(&s.Vectors, name, n) }

// Plane is [Sum.Vector] in single precision, for images.
func (s *Sum) Plane(name string, n int) []float32 {
	if s.Planes[name] == nil {
		if spare, ok := sparePlanes.Get().(*[]float32); ok && len(*spare) == n {
			clear(*spare)
			entry(&s.Planes, name, 0)
			s.Planes[name] = *spare
		}
	}
	return entry(&s.Planes, name, n)
}

// sparePlanes holds planes that have been added to a total. The next chunk finds them still in the cache.
var sparePlanes sync.Pool

// Count adds v to the named number.
func (s *Sum) Count(name string, v float64) { s.Vector(name, 1)[0] += v }

// Number returns the total given to [Sum.Count].
func (s *Sum) Number(name string) float64 { return s.Vector(name, 1)[0] }

// Append adds values to the end of the named list.
func (s *Sum) Append(name string, values ...float64) {
	list := entry(&s.Lists, name, 0)
	s.Lists[name] = append(list, values...)
}

// Add adds part to s. It takes over part's storage.
func (s *Sum) Add(part *Sum) {
	merge(&s.Vectors, part.Vectors)
	for _, spent := range merge(&s.Planes, part.Planes) {
		sparePlanes.Put(&spent)
	}
	for name, values := range part.Lists {
		s.Append(name, values...)
	}
}

func entry[T any](table *map[string][]T, name string, n int) []T {
	if *table == nil {
		*table = map[string][]T{}
	}
	if _, ok := (*table)[name]; !ok {
		(*table)[name] = make([]T, n)
	}
	return (*table)[name]
}

// merge returns the slices of part that the table did not keep.
func merge[T simd.Float](table *map[string][]T, part map[string][]T) (spent [][]T) {
	for name, values := range part {
		if total := entry(table, name, 0); len(total) > 0 {
			simd.AddScaled(total, 1, values)
			spent = append(spent, values)
		} else {
			(*table)[name] = values
		}
	}
	return spent
}
