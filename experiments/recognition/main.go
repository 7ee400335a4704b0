// Command recognition measures classify and discover on digits, and distance and classify on silhouettes.
//
//	go run ./experiments/recognition -digits t10k-images-idx3-ubyte.gz -labels t10k-labels-idx1-ubyte.gz -silhouettes mpeg7
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/signal"
	"strconv"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/experiments/internal/data"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/labels"
	"github.com/congeal/congeal/item"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "recognition:", err)
		os.Exit(1)
	}
}

// A lab holds labelled items, and draws from them.
type lab struct {
	ctx    context.Context
	seed   uint64
	draws  int
	items  item.List
	labels []string
}

// An experiment gives one percentage.
type experiment struct {
	title   string
	measure func() (float64, error)
}

func run(ctx context.Context, args []string, table io.Writer) error {
	flags := flag.NewFlagSet("recognition", flag.ExitOnError)
	digits := flags.String("digits", "", "images of digits, such as MNIST's (default: the built-in sample, which is too small to trust)")
	digitLabels := flags.String("labels", "", "their labels, as an IDX file")
	silhouettes := flags.String("silhouettes", "", "a folder with a folder of masks for each class, such as MPEG-7's")
	draws := flags.Int("draws", 20, "how many times to draw the examples")
	seed := flags.Uint64("seed", 0, "seed of the draws")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 || *draws < 1 {
		return errors.New("give the data with -digits and -labels or -silhouettes, and at least one draw")
	}
	var all []experiment
	if *digits != "" || *silhouettes == "" {
		images, classes, err := data.Digits(*digits, *digitLabels)
		if err != nil {
			return err
		}
		l := &lab{ctx: ctx, seed: *seed, draws: *draws, items: item.Images(images...)}
		for _, class := range classes {
			l.labels = append(l.labels, strconv.Itoa(class))
		}
		latent := classify.Options{Method: classify.Latent}
		all = []experiment{
			{"digits, best: one random example", l.accuracy(classify.Options{}, l.random(1))},
			{"digits, best: the most typical example", l.accuracy(classify.Options{}, l.typical)},
			{"digits, best: five random examples", l.accuracy(classify.Options{}, l.random(5))},
			{"digits, latent: one random example", l.accuracy(latent, l.random(1))},
			{"digits, latent: the most typical example", l.accuracy(latent, l.typical)},
			{"digits, latent: five random examples", l.accuracy(latent, l.random(5))},
			{"digits, reject 0.05: members turned away", l.rejected(true)},
			{"digits, reject 0.05: strangers turned away", l.rejected(false)},
			{"digits, discover: 2,000 in ten groups", l.purity(classify.DiscoverOptions{Groups: 10})},
		}
	}
	if *silhouettes != "" {
		l := &lab{ctx: ctx, seed: *seed, draws: *draws}
		if err := l.read(*silhouettes); err != nil {
			return err
		}
		all = append(all,
			experiment{"silhouettes, distance: bull's-eye", l.bullsEye},
			experiment{"silhouettes, one random example", l.accuracy(classify.Options{Mirror: true}, l.random(1))},
			experiment{"silhouettes, discover: number not given", l.purity(classify.DiscoverOptions{Mirror: true})})
	}
	for _, e := range all {
		percent, err := e.measure()
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%-44s %5.1f%%\n", e.title, percent)
	}
	return nil
}

func (l *lab) read(folder string) error {
	files, err := format.Open([]string{folder}, format.Options{As: format.Images})
	if err != nil {
		return err
	}
	images, err := item.AllImages(files)
	l.items, l.labels = item.Images(images...), labels.FromFolders(folder, files)
	return errors.Join(err, files.Close())
}

// mean averages a measure over draws, each of which has the items in a new order. All experiments get the same draws.
func (l *lab) mean(draws int, measure func(order []int) (float64, error)) (percent float64, err error) {
	random := rand.New(rand.NewPCG(l.seed, 0))
	for range draws {
		share, err := measure(random.Perm(len(l.items)))
		if err != nil {
			return 0, err
		}
		percent += 100 * share / float64(draws)
	}
	return percent, nil
}

func (l *lab) pick(rows []int) (items item.List, labels []string) {
	for _, i := range rows {
		items, labels = append(items, l.items[i]), append(labels, l.labels[i])
	}
	return items, labels
}
