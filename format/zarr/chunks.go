package zarr

import (
	"cmp"
	"container/list"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/congeal/congeal/format/stack"
	"github.com/congeal/congeal/internal/limit"
)

// Limits, checked before anything is allocated.
const (
	maxChunkBytes = 1 << 31 // unpacked
	maxInPlane    = 1 << 18 // chunks
	maxInShard    = 1 << 20 // chunks
	maxCacheBytes = 1 << 30 // of chunks that several time points share, or one chunk
)

// chunks reads an array as if it were one run of elements in C order.
type chunks struct {
	pipeline
	folder       fs.FS
	prefix, join string // a file's name is the prefix and its coordinates, joined
	shape, chunk []int
	strides      []int // in a chunk, in bytes
	size         int   // of a chunk, in bytes
	fill         []byte

	// A file may be a shard of many chunks, with an index of their offsets and lengths at one end.
	inShard    []int
	index      pipeline
	indexFirst bool
}

// attach gives the image the elements of the array at a path.
func (m *Image) attach(folder fs.FS, at string, n node) (err error) {
	c := &chunks{folder: folder, shape: n.Shape, chunk: n.Chunks, join: cmp.Or(n.Separator, "."), prefix: at + "/"}
	if n.Format == 2 {
		c.pipeline, m.Type, err = n.pipeline2()
	} else if m.Type, err = n.type3(); err == nil {
		err = c.configure3(n)
	}
	if err != nil {
		return err
	}
	if _, err := m.Size(); err != nil {
		return err
	}
	size, err := stack.Array{Shape: c.chunk, Type: m.Type}.Size()
	if err != nil || len(c.chunk) != len(c.shape) || size > maxChunkBytes {
		return fmt.Errorf("chunks of shape %v do not fit the array, or are past the limit of %d GiB", c.chunk, maxChunkBytes>>30)
	}
	if y := len(c.shape) - 2; c.shape[y]/c.chunk[y]*(c.shape[y+1]/c.chunk[y+1]) > maxInPlane {
		return fmt.Errorf("chunks of shape %v are too small: the limit is %d in a plane", c.chunk, maxInPlane)
	}
	c.size, c.strides = m.Type.Size(), make([]int, len(c.chunk))
	for d := range slices.Backward(c.chunk) {
		if c.order != nil {
			d = c.order[d]
		}
		c.strides[d], c.size = c.size, c.size*c.chunk[d]
	}
	c.fill = fillElement(n.Fill, m.Type, c.bigEndian)
	m.Data, m.BigEndian = c, c.bigEndian
	return nil
}

func (c *chunks) configure3(n node) (err error) {
	codecs := n.Codecs
	c.chunk, c.join = n.Grid.Settings.Shape, cmp.Or(n.Keys.Settings.Separator, ".")
	if n.Keys.Name != "v2" {
		c.join = cmp.Or(n.Keys.Settings.Separator, "/")
		c.prefix += "c" + c.join
	}
	if len(codecs) == 1 && codecs[0].Name == "sharding_indexed" {
		shard, count := codecs[0].Settings, 1
		for d, length := range c.chunk {
			if len(shard.Shape) != len(c.chunk) || shard.Shape[d] < 1 || length < 1 || length%shard.Shape[d] != 0 || length/shard.Shape[d] > maxInShard/count {
				return fmt.Errorf("chunks of shape %v do not fill a shard of %v, or are more than %d", shard.Shape, c.chunk, maxInShard)
			}
			c.inShard, count = append(c.inShard, length/shard.Shape[d]), count*(length/shard.Shape[d])
		}
		if c.index, err = pipeline3(shard.IndexCodecs, len(c.shape)+1); err != nil || c.index.unpack != nil || c.index.order != nil || c.index.bigEndian {
			return errors.New("the shards' index is not stored plainly")
		}
		codecs, c.chunk, c.indexFirst = shard.Codecs, shard.Shape, shard.IndexLocation == "start"
	}
	c.pipeline, err = pipeline3(codecs, len(c.shape))
	return err
}

// ReadAt fills p with whole elements. It splits the run into boxes, so that each chunk is fetched once or a few times.
func (c *chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	steps := make([]int, len(c.shape)) // in the run, in bytes
	total := len(c.fill)
	for d, length := range slices.Backward(c.shape) {
		steps[d], total = total, total*length
	}
	for len(p)-n >= len(c.fill) {
		at := int(offset) + n
		if at >= total || at%len(c.fill) != 0 {
			return n, io.EOF
		}
		// The box is a range along one axis, and all of those after it.
		axis := slices.IndexFunc(steps, func(step int) bool { return at%step == 0 && step <= len(p)-n })
		from, to := make([]int, len(steps)), slices.Clone(c.shape)
		for d := range axis + 1 {
			from[d] = at / steps[d] % c.shape[d]
			to[d] = from[d] + 1
		}
		to[axis] = min(c.shape[axis], from[axis]+(len(p)-n)/steps[axis])
		if err := c.readBox(p[n:], steps, from, to, 0); err != nil {
			return n, err
		}
		n += (to[axis] - from[axis]) * steps[axis]
	}
	return n, nil
}

// readBox cuts a box at the edges of chunks, from one axis on, and copies each piece to dst, which starts at its corner.
func (c *chunks) readBox(dst []byte, steps, from, to []int, axis int) error {
	if axis == len(from) {
		return c.readPiece(dst, steps, from, to)
	}
	start, end := from[axis], to[axis]
	defer func() { from[axis], to[axis] = start, end }()
	for ; from[axis] < end; from[axis] = to[axis] {
		to[axis] = min(end, (from[axis]/c.chunk[axis]+1)*c.chunk[axis])
		if err := c.readBox(dst[(from[axis]-start)*steps[axis]:], steps, from, to, axis+1); err != nil {
			return err
		}
	}
	return nil
}

// readPiece copies a box that lies within one chunk.
func (c *chunks) readPiece(dst []byte, steps, from, to []int) error {
	place, counts, start, all := make([]int, len(from)), make([]int, len(from)), 0, true
	for d := range from {
		place[d], counts[d] = from[d]/c.chunk[d], to[d]-from[d]
		start += from[d] % c.chunk[d] * c.strides[d]
		all = all && counts[d] == min(c.chunk[d], c.shape[d]-place[d]*c.chunk[d])
	}
	load := func() ([]byte, error) { return c.load(place) }
	if !all { // the rest of it will be wanted soon
		load = shared.get(cacheKey{c, fmt.Sprint(place)}, c.size, c.inUse(), load)
	}
	src, err := load()
	if err != nil {
		return err
	}
	if src == nil {
		copyBox(dst, c.fill, steps, make([]int, len(steps)), counts)
	} else {
		copyBox(dst, src[start:], steps, c.strides, counts)
	}
	return nil
}

// copyBox copies a box between arrays with the given strides. The last stride of dst is the size of an element.
func copyBox(dst, src []byte, dstStrides, srcStrides, counts []int) {
	if len(counts) == 1 && dstStrides[0] == srcStrides[0] {
		copy(dst, src[:counts[0]*dstStrides[0]])
		return
	}
	for i := range counts[0] {
		if to, from := dst[i*dstStrides[0]:], src[i*srcStrides[0]:]; len(counts) == 1 {
			copy(to, from[:dstStrides[0]])
		} else {
			copyBox(to, from, dstStrides[1:], srcStrides[1:], counts[1:])
		}
	}
}

// inUse returns the bytes of the chunks that the cores may be reading: for each core, all that share a place on the first axis.
func (c *chunks) inUse() int {
	bytes := float64(c.size) * float64(runtime.GOMAXPROCS(0)+1)
	for d := 1; d < len(c.shape); d++ {
		bytes *= math.Ceil(float64(c.shape[d]) / float64(c.chunk[d]))
	}
	return int(min(bytes, maxCacheBytes))
}

// load returns the chunk at a place in the grid of chunks, or nil if it is all the fill value.
func (c *chunks) load(place []int) ([]byte, error) {
	words, slot := make([]string, len(place)), 0
	for d, i := range place {
		if c.inShard != nil {
			slot, i = slot*c.inShard[d]+i%c.inShard[d], i/c.inShard[d]
		}
		words[d] = strconv.Itoa(i)
	}
	name := path.Clean(c.prefix + strings.Join(words, c.join))
	stored, err := c.readStored(name, slot)
	if err == nil {
		stored, err = c.decode(stored, c.size)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("the chunk %s is damaged: %v", name, err) //nolint:errorlint // its end is not the array's
	}
	return stored, nil
}

func (c *chunks) readStored(name string, slot int) ([]byte, error) {
	info, err := fs.Stat(c.folder, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fs.ErrInvalid)
	}
	file, err := c.folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	read := func(offset, n uint64) ([]byte, error) {
		r, ok := file.(io.ReaderAt)
		if size := uint64(info.Size()); !ok || offset > size || n > size-offset || n > limit.ItemBytes {
			return nil, errors.New("it is cut off")
		}
		data := make([]byte, n)
		_, err := io.ReadFull(io.NewSectionReader(r, int64(offset), int64(n)), data)
		return data, err
	}
	if c.inShard == nil {
		return read(0, uint64(info.Size()))
	}
	const entrySize, absent = 16, math.MaxUint64
	entry := int64(slot) * entrySize
	if !c.indexFirst {
		length := int64(entrySize)
		for _, n := range c.inShard {
			length *= int64(n)
		}
		if entry += info.Size() - length; c.index.summed {
			entry -= 4
		}
	}
	where, err := read(uint64(entry), entrySize)
	if err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint64(where) == absent {
		return nil, fs.ErrNotExist
	}
	return read(binary.LittleEndian.Uint64(where), binary.LittleEndian.Uint64(where[8:]))
}

// shared holds the chunks that were last read in part. All arrays use it, so that a thousand take no more memory than one.
var shared cache

type cache struct {
	mutex   sync.Mutex
	entries map[cacheKey]*list.Element
	recent  list.List // of cached, the latest first
	bytes   int
}

type cacheKey struct {
	array *chunks
	place string
}

type cached struct {
	key  cacheKey
	size int
	load func() ([]byte, error)
}

// get returns a function that loads a chunk at most once while it is kept, and drops the oldest beyond the budget.
func (c *cache) get(key cacheKey, size, budget int, load func() ([]byte, error)) func() ([]byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.entries == nil {
		c.entries = map[cacheKey]*list.Element{}
	}
	if c.entries[key] == nil {
		const overhead = 256 // bytes of bookkeeping, lest tiny chunks pile up
		c.entries[key], c.bytes = c.recent.PushFront(cached{key, size + overhead, sync.OnceValues(load)}), c.bytes+size+overhead
	}
	own := c.entries[key]
	for c.recent.MoveToFront(own); c.bytes > max(budget, 1<<24) && c.recent.Len() > 1; {
		oldest := c.recent.Remove(c.recent.Back()).(cached)
		c.bytes -= oldest.size
		delete(c.entries, oldest.key)
	}
	return own.Value.(cached).load
}
