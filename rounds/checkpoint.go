package rounds

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"hash/fnv"
	"io"
	"sync"
	"time"

	"github.com/congeal/congeal/item"
)

// A Store keeps the checkpoints of one job. It must not hand them to a job with other input or options.
type Store interface {
	// Open returns what was last stored under a name, or an error if nothing was.
	Open(name string) (io.ReadCloser, error)
	// Replace stores what fill writes, whole or not at all.
	Replace(name string, fill func(io.Writer) error) error
}

// Checkpoints make the runs of one job on a [Local] engine resumable. A job that is started
// again with the same store takes up each run where it was last saved, and gives the same result.
// Runs on the same items must start in the same order each time.
type Checkpoints struct {
	Store Store
	// Interval is the time between saves. Zero leaves it to the engine: two seconds,
	// or longer as needed to keep saving to a fiftieth of the time. A negative one saves every round.
	Interval time.Duration

	mutex   sync.Mutex
	runs    map[uint64]int // how many have begun, by what they work on
	resumed int
	err     error
}

const (
	leastInterval = 2 * time.Second
	workPerSave   = 50
)

// Resumed returns how many rounds were restored and not run again.
func (c *Checkpoints) Resumed() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.resumed
}

// Err returns the first error in saving. Such an error does not stop a run.
func (c *Checkpoints) Err() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.err
}

// A checkpoint is where one run is saved. A nil one does nothing.
type checkpoint struct {
	job    *Checkpoints
	name   string
	rounds int
	last   time.Time
	cost   time.Duration // of one save
	failed bool
}

// head starts a saved run, and a slot follows for each chunk.
type head struct {
	Rounds, Chunks int
	Estimator      Estimator
}

type slot struct{ State any }

func (c *Checkpoints) begin(e Estimator, items item.Collection) *checkpoint {
	if c == nil || items.Len() == 0 {
		return nil
	}
	digest := fnv.New64a()
	_, _ = fmt.Fprintf(digest, "%T %d %q %q", e, items.Len(), items.Name(0), items.Name(items.Len()-1))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.runs == nil {
		c.runs = map[uint64]int{}
	}
	work := digest.Sum64()
	c.runs[work]++
	return &checkpoint{job: c, name: fmt.Sprintf("%x-%d", work, c.runs[work]), last: time.Now()}
}

// restore returns the saved estimator and fills in the states, or returns e if there is no whole checkpoint.
func (c *checkpoint) restore(e Estimator, states []any) Estimator {
	if c == nil {
		return e
	}
	r, err := c.job.Store.Open(c.name)
	if err != nil {
		return e
	}
	defer r.Close()
	var h head
	decoder := gob.NewDecoder(r)
	if decoder.Decode(&h) != nil || h.Chunks != len(states) || h.Estimator == nil {
		return e
	}
	for i := range states {
		var s slot
		if decoder.Decode(&s) != nil {
			clear(states)
			return e
		}
		states[i] = s.State
	}
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	c.rounds = h.Rounds
	c.job.resumed += h.Rounds
	return h.Estimator
}

// endRound saves the run if that is due.
func (c *checkpoint) endRound(e Estimator, states []any) {
	if c == nil || c.failed {
		return
	}
	if c.rounds++; !c.due(states) {
		return
	}
	started := time.Now()
	err := c.job.Store.Replace(c.name, func(w io.Writer) error {
		encoder := gob.NewEncoder(w)
		err := encoder.Encode(head{Rounds: c.rounds, Chunks: len(states), Estimator: e})
		for i := 0; i < len(states) && err == nil; i++ {
			err = encoder.Encode(slot{states[i]})
		}
		return err
	})
	c.last, c.cost, c.failed = time.Now(), time.Since(started), err != nil
	c.job.mutex.Lock()
	defer c.job.mutex.Unlock()
	c.job.err = cmp.Or(c.job.err, err)
}

func (c *checkpoint) due(states []any) bool {
	waited := time.Since(c.last)
	if c.job.Interval != 0 {
		return waited >= c.job.Interval
	}
	if waited >= leastInterval && c.cost == 0 {
		c.cost = time.Duration(len(states)) * costOf(states[0])
	}
	return waited >= max(leastInterval, workPerSave*c.cost)
}

// costOf estimates from its size the time to save a state, so that not even the first save is a burden.
func costOf(state any) time.Duration {
	const perByte = 5 * time.Nanosecond
	var size counter
	_ = gob.NewEncoder(&size).Encode(slot{state}) // saving will report it
	return time.Duration(size) * perByte
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
