package cluster

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/congeal/congeal/rounds"
)

// stepsPerSave is how many steps a chunk takes on one worker before its state goes to the store, and it
// is free to move. The store sees that many times less state, and a lost worker costs up to that many steps.
const stepsPerSave = 10

// A head is a run as it stands between two rounds.
type head struct {
	Round     int
	Items     int
	ItemBytes int64
	Estimator rounds.Estimator
	Chunks    []lineage
	Obsolete  []string // keys that the round before left behind
}

// A lineage says how to come by a chunk's state: from its holder's shelf, or else by
// taking the saved one through the steps since, which gives the same.
type lineage struct {
	Saved  int    // 1 + the round that saved the state; 0 if none has
	Since  []int  // the rounds that have stepped it since
	Holder string // the worker that did the last of those
}

// A contribution is what a step leaves for the reduction.
type contribution struct {
	Sum    rounds.Sum
	Worker string
}

// savingLabel names the round that follows the estimator's last, and brings all states to the store.
const savingLabel = "saving the result"

// round returns the chunks that the head's round visits, and whether it steps them or only saves them.
func (h *head) round() (label string, chunks []int, steps bool) {
	if round, more := h.Estimator.Next(); more {
		return round.Label, round.Visits(len(h.Chunks)), true
	}
	for c, l := range h.Chunks {
		if len(l.Since) > 0 {
			chunks = append(chunks, c)
		}
	}
	return savingLabel, chunks, false
}

// saves reports whether the head's round, if it visits a chunk, saves it.
func (h *head) saves(chunk int) bool {
	_, steps := h.Estimator.Next()
	return !steps || len(h.Chunks[chunk].Since)+1 >= stepsPerSave
}

// shares returns the round's chunks by their holder; those with none are under "".
func (h *head) shares() map[string][]int {
	_, chunks, _ := h.round()
	shares := map[string][]int{}
	for _, c := range chunks {
		shares[h.Chunks[c].Holder] = append(shares[h.Chunks[c].Holder], c)
	}
	// Workers take free chunks in turns. In order, one could get all those of a round that visits every nth.
	free := shares[""]
	rand.New(rand.NewPCG(uint64(h.Round), 0)).Shuffle(len(free), func(i, j int) { free[i], free[j] = free[j], free[i] })
	return shares
}

func (h *head) plan() plan {
	label, chunks, steps := h.round()
	p := plan{Round: h.Round, Label: label, Over: !steps && len(chunks) == 0}
	for holder, held := range h.shares() {
		p.Shares = append(p.Shares, share{holder, len(held)})
	}
	slices.SortFunc(p.Shares, func(a, b share) int { return cmp.Compare(a.Holder, b.Holder) })
	return p
}

// moveOn makes the lineages those of the next round, given who stepped each chunk in this one.
func (h *head) moveOn(chunks []int, workers []string) {
	heads := map[int]bool{h.Round: true} // that may no longer be needed
	h.Obsolete = nil
	for i, c := range chunks {
		l := &h.Chunks[c]
		if h.Obsolete = append(h.Obsolete, sumKey(c, h.Round)); !h.saves(c) {
			l.Since, l.Holder = append(l.Since, h.Round), workers[i]
			continue
		}
		if l.Saved > 0 {
			h.Obsolete = append(h.Obsolete, stateKey(c, l.Saved-1))
		}
		for _, round := range l.Since {
			heads[round] = true
		}
		*l = lineage{Saved: h.Round + 1}
	}
	for _, l := range h.Chunks {
		for _, round := range l.Since {
			delete(heads, round)
		}
	}
	for _, round := range slices.Sorted(maps.Keys(heads)) {
		h.Obsolete = append(h.Obsolete, headKey(round))
	}
	h.Round++
}

// saved returns the state of a chunk that is in the store.
func (h *head) saved(ctx context.Context, s *store, chunk int) (any, error) {
	if h.Chunks[chunk].Saved == 0 {
		return nil, nil
	}
	return s.get[any](ctx, stateKey(chunk, h.Chunks[chunk].Saved-1))
}

// latestHead returns the head of the last round that was begun.
func latestHead(ctx context.Context, s *store) (*head, error) {
	keys, err := s.keys(ctx, "head/")
	if err != nil {
		return nil, err
	}
	// A writer that was killed may have left a temporary file.
	keys = slices.DeleteFunc(keys, func(key string) bool { return strings.Contains(key, ".") })
	return s.get[*head](ctx, slices.Max(append(keys, headKey(0))))
}
