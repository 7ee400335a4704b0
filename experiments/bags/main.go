// Command bags reruns the three experiments of Jebara's "Images as Bags of Pixels" (2003),
// prints their errors, and draws the counterparts of its figures 7 to 10.
//
//	go run ./experiments/bags -o figures -face FOLDER -people FOLDER
//
// Given sets of photographs as arguments, it prints only their errors over eigenfaces'.
//
//	go run ./experiments/bags Al_Gore orl 'imm_frontal/01_*.jpg'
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

	"github.com/congeal/congeal/internal/output"
)

// A lab is one run of the experiments.
type lab struct {
	ctx    context.Context
	random *rand.Rand
	out    *output.Output
	table  io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bags:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, table io.Writer) error {
	flags := flag.NewFlagSet("bags", flag.ExitOnError)
	target := flags.String("o", "figures", "the folder to write")
	force := flags.Bool("force", false, "replace earlier figures")
	seed := flags.Uint64("seed", 0, "seed of the choice of items")
	digits := flags.String("digits", "", "images of digits, such as MNIST's (default: the built-in sample)")
	labels := flags.String("labels", "", "their labels, as an IDX file")
	face := flags.String("face", "", "a folder or stack of pictures of one face")
	people := flags.String("people", "", "a folder with a folder of pictures for each person")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return lab{ctx: ctx, random: rand.New(rand.NewPCG(*seed, 0)), table: table}.ratios(flags.Args())
	}
	out, err := output.Folder(*target, output.Options{Force: *force})
	if err != nil {
		return err
	}
	l := lab{ctx, rand.New(rand.NewPCG(*seed, 0)), out, table}
	if err = l.digits(*digits, *labels); err == nil && *face != "" {
		err = l.oneFace(*face)
	}
	if err == nil && *people != "" {
		err = l.manyFaces(*people)
	}
	if err != nil {
		return errors.Join(err, out.Discard())
	}
	return out.Commit()
}
