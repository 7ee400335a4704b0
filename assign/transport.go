package assign

import (
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/congeal/congeal/internal/simd"
)

// Transport returns the least mean squared distance over which the mass of a, shared
// equally among its points, can be moved to that of b: the squared Wasserstein distance.
// It is exact for any sizes. Where they differ, points split their mass.
func Transport(ctx context.Context, a, b []float64, dim int) (float64, error) {
	if len(a) == len(b) {
		found, err := Match(ctx, a, b, dim)
		return found.Cost / float64(max(len(found.Pairs), 1)), err
	}
	if len(a) < len(b) { // short lists of routes serve the points of the larger set best
		a, b = b, a
	}
	plan, err := new(Sinkhorn).Solve(ctx, a, b, dim, SinkhornOptions{Iterations: 200})
	if err != nil {
		return 0, err
	}
	net := newNetwork(plan.sides[0], plan.sides[1])
	for net.addRoutes(ctx) {
		for i := range net.routes {
			for net.supply[i] > 0 && ctx.Err() == nil {
				net.ship(int32(i))
			}
		}
	}
	total := 0.0
	for j, arrivals := range net.arrivals {
		for _, r := range arrivals {
			total += float64(r.load) * squaredDistance(a[int(net.a.order[r.from])*dim:][:dim], b[int(net.b.order[j])*dim:])
		}
	}
	return total / float64(len(a)/dim) / float64(len(b)/dim), ctx.Err()
}

// A network solves a transport by successive shortest paths over a few routes from each point of a,
// and adds routes until the prices prove that no other is needed. Each of n sources has m units
// of mass, and each of m sinks wants n. Mass travels only where cost plus price is least for its source.
type network struct {
	a, b           *side
	routes         [][]*route // by source
	arrivals       [][]*route // by sink: those with a load
	supply, demand []int
	prices         []float64

	// The state of a search, by sink and by source.
	reach          []float64
	via, back      []*route // the route in to a sink, and the loaded route that led back to a source
	sinks, sources []int32  // those touched
	frontier       cheapest
}

type route struct {
	from, to int32
	cost     float64
	load     int
}

// newNetwork starts from a soft plan's potentials, and from the routes of the
// transport that follows both sets' order, so that a way always exists.
func newNetwork(a, b *side) *network {
	n, m := len(a.order), len(b.order)
	net := &network{
		a: a, b: b, routes: make([][]*route, n), arrivals: make([][]*route, m),
		supply: slices.Repeat([]int{m}, n), demand: slices.Repeat([]int{n}, m), prices: make([]float64, m),
		reach: slices.Repeat([]float64{math.Inf(1)}, m), via: make([]*route, m), back: make([]*route, n),
	}
	simd.AddScaled(net.prices, -1, b.potentials)
	for i := range n {
		for j := i * m / n; j*n < (i+1)*m; j++ {
			net.open(i, int32(j))
		}
	}
	return net
}

func (net *network) open(i int, j int32) {
	if !slices.ContainsFunc(net.routes[i], func(r *route) bool { return r.to == j }) {
		net.routes[i] = append(net.routes[i], &route{from: int32(i), to: j, cost: squaredDistance(net.a.at(i), net.b.at(int(j)))})
	}
}

func (net *network) value(r *route) float64 { return r.cost + net.prices[r.to] }

func (net *network) leastValue(i int32) float64 {
	least := math.Inf(1)
	for _, r := range net.routes[i] {
		least = lesser(least, net.value(r))
	}
	return least
}

// newRoutes is how many of its best routes a source is given at a time.
const newRoutes = 8

// addRoutes gives better routes to the sources that have any, and takes back their mass.
// It reports whether there is mass to ship.
func (net *network) addRoutes(ctx context.Context) (more bool) {
	const rounding = 1e-14 // the sides have unit spread
	for i := range net.routes {
		if ctx.Err() != nil {
			return false
		}
		best := net.bestSinks(i)
		if net.supply[i] == 0 && best[0].key >= net.leastValue(int32(i))-rounding {
			continue
		}
		for _, sink := range best[:min(newRoutes, len(net.prices))] {
			net.open(i, sink.index)
		}
		for _, r := range net.routes[i] {
			net.supply[i], net.demand[r.to] = net.supply[i]+r.load, net.demand[r.to]+r.load
			net.addLoad(r, -r.load)
		}
		more = true
	}
	return more
}

// bestSinks returns the sinks of least cost plus price for a source, in order.
func (net *network) bestSinks(i int) (best [newRoutes]keyed) {
	for k := range best {
		best[k].key = math.Inf(1)
	}
	for j, price := range net.prices {
		value, k := squaredDistance(net.a.at(i), net.b.at(j))+price, newRoutes
		for k > 0 && value < best[k-1].key {
			k--
		}
		if k < newRoutes {
			copy(best[k+1:], best[k:])
			best[k] = keyed{key: value, index: int32(j)}
		}
	}
	return best
}

func (net *network) addLoad(r *route, load int) {
	arrivals := &net.arrivals[r.to]
	if r.load == 0 {
		*arrivals = append(*arrivals, r)
	}
	if r.load += load; r.load == 0 {
		*arrivals = slices.DeleteFunc(*arrivals, func(other *route) bool { return other == r })
	}
}

// ship sends what it can from a source along the cheapest chain of diversions to a sink that wants mass.
func (net *network) ship(start int32) {
	end := net.search(start)
	load := min(net.supply[start], net.demand[end])
	for r := net.via[end]; r.from != start; r = net.via[net.back[r.from].to] {
		load = min(load, net.back[r.from].load)
	}
	net.supply[start], net.demand[end] = net.supply[start]-load, net.demand[end]-load
	r := net.via[end]
	for ; r.from != start; r = net.via[net.back[r.from].to] {
		net.addLoad(r, load)
		net.addLoad(net.back[r.from], -load)
	}
	net.addLoad(r, load)

	length := net.reach[end]
	for _, j := range net.sinks {
		net.prices[j] += greater(length-net.reach[j], 0)
		net.reach[j] = math.Inf(1)
	}
	for _, i := range net.sources {
		net.back[i] = nil
	}
}

// search is Dijkstra's, over the sinks: from one it goes back along each loaded route and out along any.
func (net *network) search(start int32) (end int32) {
	net.sinks, net.sources, net.frontier = net.sinks[:0], net.sources[:0], net.frontier[:0]
	net.leave(start, 0, net.leastValue(start))
	for {
		next := net.frontier[0]
		last := len(net.frontier) - 1
		net.frontier[0], net.frontier = net.frontier[last], net.frontier[:last]
		heap.Fix(&net.frontier, 0)
		if next.key > net.reach[next.index] {
			continue
		}
		if net.demand[next.index] > 0 {
			return next.index
		}
		for _, r := range net.arrivals[next.index] {
			if r.from != start && net.back[r.from] == nil {
				net.back[r.from], net.sources = r, append(net.sources, r.from)
				net.leave(r.from, next.key, net.value(r))
			}
		}
	}
}

func (net *network) leave(i int32, soFar, present float64) {
	for _, r := range net.routes[i] {
		if reach := soFar + greater(net.value(r)-present, 0); reach < net.reach[r.to] {
			if math.IsInf(net.reach[r.to], 1) {
				net.sinks = append(net.sinks, r.to)
			}
			net.reach[r.to], net.via[r.to] = reach, r
			net.frontier = append(net.frontier, keyed{key: reach, index: r.to})
			heap.Fix(&net.frontier, len(net.frontier)-1) // unlike Push, it does not allocate
		}
	}
}
