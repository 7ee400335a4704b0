// Package item defines what the estimators work on: an item, and a collection
// that yields items on demand.
package item

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/mesh"
	"github.com/congeal/congeal/raster"
)

// An Item is one image, clip, point set or mesh. Exactly one of those fields is set.
type Item struct {
	Image  *raster.Image
	Clip   []*raster.Image
	Points bag.Bag
	Mesh   *mesh.Mesh
	// Dropped counts the non-finite or unused vertices that were left out on reading.
	Dropped int
	// Landmarks is set beside Points if they come from a file of landmarks, whose rows already correspond between specimens.
	Landmarks *Landmarks
}

// Landmarks are points that each have a meaning of their own.
type Landmarks struct {
	Points bag.Bag  // all of them, in the file's order; one that is not placed is NaN
	Names  []string // one for each, or nil if the file names none
}

// Form says what the item is, for messages.
func (it Item) Form() string {
	switch {
	case it.Image != nil:
		return "an image"
	case it.Clip != nil:
		return "a clip"
	case it.Mesh != nil:
		return "a mesh"
	case it.Points.Len() > 0:
		return fmt.Sprintf("a %d-D point set", it.Points.Dim)
	}
	return "empty"
}

// A Collection yields items on demand, so that it need not fit in memory.
// Its methods may be called from many goroutines. Callers must not change an item.
type Collection interface {
	Len() int
	// Name returns a path as the user gave it, with #index for one of many in a file.
	Name(i int) string
	// Item returns item i, or an error that names it.
	Item(i int) (Item, error)
}

// ErrSkipped marks an unreadable item that the user chose to pass over.
// Estimators give it the status [Unreadable] and go on; any other error stops them.
var ErrSkipped = errors.New("skipped")

// A Status is [OK], the promise that an item's numbers can be used unseen, or a short reason why not.
type Status string

// The statuses that all estimators share.
const (
	OK         Status = "ok"
	Blank      Status = "blank"
	NoMatch    Status = "no-match"
	Unreadable Status = "unreadable"
	Ambiguous  Status = "ambiguous" // several poses fit it about equally well
	Partial    Status = "partial"   // it lacks a piece, which was estimated
	Doubtful   Status = "doubtful"  // it fits the model far worse than the others do
)

// A List is a collection in memory. Its items are named by their index.
type List []Item

// Len returns the number of items.
func (l List) Len() int { return len(l) }

// Name returns "#i".
func (l List) Name(i int) string { return "#" + strconv.Itoa(i) }

// Item returns item i.
func (l List) Item(i int) (Item, error) { return l[i], nil }

// Images returns a collection of the given images.
func Images(images ...*raster.Image) List {
	list := make(List, len(images))
	for i, m := range images {
		list[i].Image = m
	}
	return list
}

// Pictures returns a collection of images from the standard library.
func Pictures(pictures ...image.Image) List {
	list := make(List, len(pictures))
	for i, p := range pictures {
		list[i].Image = raster.FromImage(p)
	}
	return list
}

// Bags returns a collection of the given point sets.
func Bags(bags ...bag.Bag) List {
	list := make(List, len(bags))
	for i, b := range bags {
		list[i].Points = b
	}
	return list
}

// Image returns item i of c, which must be an image.
func Image(c Collection, i int) (*raster.Image, error) {
	it, err := c.Item(i)
	if err == nil && it.Image == nil {
		err = fmt.Errorf("%s is %s, not an image", c.Name(i), it.Form())
	}
	return it.Image, err
}

// AllImages reads every item of c into memory, on all cores. Each must be an image.
func AllImages(c Collection) ([]*raster.Image, error) {
	images := make([]*raster.Image, c.Len())
	return images, parallel.For(context.Background(), len(images), func(i int) (err error) {
		images[i], err = Image(c, i)
		return err
	})
}
