// Command density reruns the three experiments of Miller and Chefd'hotel's slides on
// density estimation on a group, with the equivariant kernel and the Euclidean one.
//
//	go run ./experiments/density -digits train-images-idx3-ubyte.gz -labels train-labels-idx1-ubyte.gz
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
	"slices"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/experiments/internal/data"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
)

const classes = 10

var kernels = []density.Kernel{density.Equivariant, density.Euclidean}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "density:", err)
		os.Exit(1)
	}
}

// A lab holds, for each digit, the transforms that congealed some of its images, and other images to classify.
type lab struct {
	ctx    context.Context
	random *rand.Rand
	draws  int
	// The density of a digit is fitted to known, and judged on heldOut.
	known, heldOut [classes][]group.Transform
	unseen         [classes]item.List
}

func run(ctx context.Context, args []string, table io.Writer) error {
	flags := flag.NewFlagSet("density", flag.ExitOnError)
	digits := flags.String("digits", "", "images of digits, such as MNIST's (default: the built-in sample, which is too small to trust)")
	labels := flags.String("labels", "", "their labels, as an IDX file")
	draws := flags.Int("draws", 30, "how many times to draw the examples")
	seed := flags.Uint64("seed", 0, "seed of the choice of digits")
	if err := flags.Parse(args); err != nil || flags.NArg() > 0 || *draws < 1 {
		return errors.New("give the data with -digits and -labels, and at least one draw")
	}
	l := &lab{ctx: ctx, random: rand.New(rand.NewPCG(*seed, 0)), draws: *draws}
	if err := l.congeal(*digits, *labels); err != nil {
		return err
	}
	fmt.Fprintf(table, "%-48s %12s %12s\n", "", kernels[0], kernels[1])
	for _, experiment := range []struct {
		title   string
		measure func(density.Kernel) (float64, error)
	}{
		{"held-out log likelihood, nats", l.likelihood(group.Identity())},
		{"the same after a change of model", l.likelihood(group.Planar(2, 0.7, 0, -0.3, 0.6, 0))},
		{"one random example of each digit, percent", l.accuracy(classify.Latent, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9)},
		{"6 against 9 by the transform alone, percent", l.accuracy(classify.Transform, 6, 9)},
	} {
		fmt.Fprintf(table, "%-48s", experiment.title)
		for _, kernel := range kernels {
			figure, err := experiment.measure(kernel)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, " %12.2f", figure)
		}
		fmt.Fprintln(table)
	}
	return nil
}

// congeal aligns up to 500 of each digit, of which a fifth are known, and keeps the rest unseen.
func (l *lab) congeal(path, labelPath string) error {
	images, labels, err := data.Digits(path, labelPath)
	if err != nil {
		return err
	}
	for _, i := range l.random.Perm(len(images)) {
		if labels[i] < classes {
			l.unseen[labels[i]] = append(l.unseen[labels[i]], item.Item{Image: images[i]})
		}
	}
	for digit, all := range l.unseen {
		const most, least = 500, 10
		count := min(len(all)/2, most)
		if count < least {
			return fmt.Errorf("there are %d of the digit %d, and each needs %d", len(all), digit, 2*least)
		}
		result, err := align.Align(l.ctx, all[:count], align.Options{Family: group.Affine, Objective: align.Entropy, SkipMeans: true}, nil)
		if err != nil {
			return err
		}
		result.Items = slices.DeleteFunc(result.Items, func(p align.Placement) bool { return p.Status != item.OK })
		transforms := result.Transforms()
		l.known[digit], l.heldOut[digit], l.unseen[digit] = transforms[:count/5], transforms[count/5:], all[count:]
	}
	return nil
}
