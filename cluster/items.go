package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
	"github.com/congeal/congeal/rounds"
)

// packBytes of items make one blob: few requests for small items, little memory for large ones.
const packBytes = 8 << 20

// An index lists a chunk's items.
type index struct {
	Names   []string
	Skipped map[int]string // why, by place in the chunk
	Packs   []int          // the place of each pack's first item
	Bytes   int64
}

// An itemError is the failure to read one of the user's items.
type itemError struct{ error }

func (e itemError) Unwrap() error { return e.error }

// stage copies a chunk's items to the store, unless they are there already, and returns their size.
func stage(ctx context.Context, s *store, chunk rounds.Chunk) (int64, error) {
	if staged, err := s.get[index](ctx, indexKey(chunk.Index)); !errors.Is(err, errMissing) {
		return staged.Bytes, err
	}
	list := index{Skipped: map[int]string{}}
	var pack []item.Item
	size := 0
	for i := chunk.Lo; i < chunk.Hi; i++ {
		it, err := chunk.Items.Item(i)
		if errors.Is(err, item.ErrSkipped) {
			list.Skipped[i-chunk.Lo] = err.Error()
		} else if err != nil {
			return 0, itemError{err}
		}
		list.Names, pack, size = append(list.Names, chunk.Items.Name(i)), append(pack, withoutPalettes(it)), size+bytesOf(it)
		if size >= packBytes || i == chunk.Hi-1 {
			if err := s.put(ctx, packKey(chunk.Index, len(list.Packs)), pack); err != nil {
				return 0, err
			}
			list.Bytes += int64(size)
			list.Packs, pack, size = append(list.Packs, len(list.Names)-len(pack)), nil, 0
		}
	}
	return list.Bytes, s.put(ctx, indexKey(chunk.Index), list)
}

// withoutPalettes drops what only the writing of images needs, and gob cannot carry.
func withoutPalettes(it item.Item) item.Item {
	plain := func(m raster.Image) *raster.Image {
		m.Indexed = nil
		return &m
	}
	if it.Image != nil {
		it.Image = plain(*it.Image)
	}
	it.Clip = slices.Clone(it.Clip)
	for t, frame := range it.Clip {
		it.Clip[t] = plain(*frame)
	}
	return it
}

func bytesOf(it item.Item) int {
	size := 8 * len(it.Points.Data)
	if it.Image != nil {
		size += len(it.Image.Data)
	}
	if it.Mesh != nil {
		size += 24*len(it.Mesh.Vertices) + 12*len(it.Mesh.Faces)
	}
	for _, frame := range it.Clip {
		size += len(frame.Data)
	}
	return size
}

// stagedItems is the collection as one step sees it: a chunk, fetched only if it is read.
type stagedItems struct {
	ctx          context.Context
	shift        *shift
	count, chunk int
	lo           int
	index        func() (index, error)

	mutex sync.Mutex
	held  int
	pack  []item.Item
}

func newStagedItems(ctx context.Context, s *shift, count, chunk, chunkSize int) *stagedItems {
	fetch := sync.OnceValues(func() (index, error) { return s.fetch[index](ctx, chunk, indexKey(chunk)) })
	return &stagedItems{ctx: ctx, shift: s, count: count, chunk: chunk, lo: chunk * chunkSize, index: fetch, held: -1}
}

func (c *stagedItems) Len() int { return c.count }

func (c *stagedItems) Name(i int) string {
	if list, err := c.index(); err == nil && i >= c.lo && i-c.lo < len(list.Names) {
		return list.Names[i-c.lo]
	}
	return fmt.Sprint("item ", i)
}

func (c *stagedItems) Item(i int) (item.Item, error) {
	it, err := c.fetch(i - c.lo)
	if err != nil && !errors.Is(err, item.ErrSkipped) {
		err = fmt.Errorf("%s: %w", c.Name(i), err)
	}
	return it, err
}

func (c *stagedItems) fetch(place int) (item.Item, error) {
	list, err := c.index()
	if err != nil {
		return item.Item{}, err
	}
	if place < 0 || place >= len(list.Names) {
		return item.Item{}, errors.New("not in the step's chunk")
	}
	if why, skipped := list.Skipped[place]; skipped {
		return item.Item{}, fmt.Errorf("%s: %w", why, item.ErrSkipped)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if pack := sort.SearchInts(list.Packs, place+1) - 1; pack != c.held {
		c.held = -1
		if c.pack, err = c.shift.fetch[[]item.Item](c.ctx, c.chunk, packKey(c.chunk, pack)); err != nil {
			return item.Item{}, err
		}
		c.held = pack
	}
	return c.pack[place-list.Packs[c.held]], nil
}
