package cli

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
)

func init() { commands = append(commands, densityCommand) }

func densityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "density TRANSFORMS [--at TRANSFORMS] -o FILE",
		Short: "Say how usual each transform is",
		Long: `Estimate the density of a table of transforms, such as align writes, and give
its logarithm at each row: without that row's own kernel, or at the rows of --at.
The density is that of the 2x2 linear part, against the Haar measure of GL+(2).`,
		Example: `  congeal density aligned/transforms.csv -o density.csv
  congeal density old/transforms.csv --at new/transforms.csv --shift -o density.csv`,
		Args: cobra.ExactArgs(1),
	}
	var at string
	o := density.Options{Kernel: density.Equivariant}
	newJob(cmd, "CSV `file` of names and log densities", func(j *job, args []string) error {
		if cmd.Flags().Changed("bandwidth") && o.Bandwidth == 0 {
			return usagef("the bandwidth must be positive; leave it out to have it chosen")
		}
		o.Shift = o.Shift || o.ShiftBandwidth != 0
		if err := o.Validate(); err != nil {
			return usageError{err}
		}
		return runDensity(j, args[0], at, o)
	})
	flags := cmd.Flags()
	flags.StringVar(&at, "at", "", "`table` of the transforms to evaluate (default: each one, left out in turn)")
	flags.Float64Var(&o.Bandwidth, "bandwidth", 0, "the kernel's `sigma` (default: cross-validated)")
	flags.BoolVar(&o.Shift, "shift", false, "take in the translation too")
	flags.Float64Var(&o.ShiftBandwidth, "shift-bandwidth", 0, "the kernel's `sigma` on the translation, in pixels (default: cross-validated); implies --shift")
	flags.IntVar(&o.MaxSamples, "max-samples", 0, "put kernels on at most `N` of the transforms, which makes long tables quick (default: all)")
	flags.BoolVar(&o.Exact, "exact", false, "sum every kernel, however long the table (default: sample those that matter least, if that halves the time)")
	choiceFlag(cmd, &o.Kernel, "kernel", "the kernel", density.Equivariant, density.Euclidean)
	return cmd
}

func runDensity(j *job, path, atPath string, o density.Options) error {
	samples, err := readPoses(path)
	if err != nil {
		return err
	}
	at := samples
	if atPath != "" {
		if at, err = readPoses(atPath); err != nil {
			return err
		}
	}
	if err := j.startFile(); err != nil {
		return err
	}
	estimate, err := samples.fit(j, o)
	if err != nil {
		return err
	}
	var values []float64
	if atPath != "" {
		values, err = estimate.At(j.ctx, at.ok, j.progress)
	} else {
		values, err = estimate.LeaveOneOut(j.ctx, j.progress)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", at.path, err)
	}
	at.summarise(j, values)
	return j.out.Write("", func(w io.Writer) error { return at.writeDensities(w, values) })
}

// poses is a table of transforms, and those of them whose status is ok.
type poses struct {
	transforms.Table
	path string
	ok   []group.Transform
	rows []int // of those in the table
}

func readPoses(path string) (*poses, error) {
	t, err := transforms.Read(path)
	if err != nil {
		return nil, err
	}
	p := &poses{Table: t, path: path}
	for row, status := range t.Status {
		if status == item.OK {
			p.ok, p.rows = append(p.ok, t.Transforms[row]), append(p.rows, row)
		}
	}
	if len(p.ok) == 0 {
		return nil, fmt.Errorf("%s has no row with the status ok", path)
	}
	if bad := new(density.RowError); errors.As(density.Check(p.ok), &bad) {
		return nil, fmt.Errorf("%s: the transform in %s %s", path, p.describe(bad.Row), bad.Reason)
	}
	return p, nil
}

// describe names one of the ok transforms by its row, counted from 1 below the header.
func (p *poses) describe(i int) string {
	row := p.rows[i]
	if p.Names[row] == "" {
		return fmt.Sprintf("row %d", row+1)
	}
	return fmt.Sprintf("row %d (%s)", row+1, p.Names[row])
}

// fit returns the density of the ok transforms, and says how wide its kernels are.
func (p *poses) fit(j *job, o density.Options) (*density.Estimate, error) {
	if p.Sizes != nil {
		size := p.Sizes[p.rows[0]]
		o.Centre = [2]float64{float64(size.W-1) / 2, float64(size.H-1) / 2}
	}
	estimate, err := density.Fit(j.ctx, p.ok, o, j.progress)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.path, err)
	}
	linear, shift := estimate.Bandwidths()
	j.summary.say("The density of %d transforms has a bandwidth of %.3g.", len(p.ok), linear)
	j.summary.set("transforms", len(p.ok))
	j.summary.set("bandwidth", linear)
	if o.Shift {
		j.summary.say("That of the shift is %.3g pixels.", shift)
		j.summary.set("shift_bandwidth", shift)
	}
	if estimate.Sampled() {
		j.summary.say("The kernels that matter least were sampled, so a log density is off by about %v nats.", density.SampledError)
		j.summary.set("sampled_error", density.SampledError)
	}
	return estimate, nil
}

func (p *poses) summarise(j *job, values []float64) {
	if failed := len(p.Names) - len(p.ok); failed > 0 {
		j.summary.say("Rows with no density, since their status is not ok: %d.", failed)
	}
	var mean float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	if !math.IsInf(mean, 0) {
		j.summary.set("mean_log_density", mean)
	}
	lowest := slices.Min(values)
	j.summary.say("The mean log density is %.3f; the lowest is %.3f, in %s.", mean, lowest, p.describe(slices.Index(values, lowest)))
}

func (p *poses) writeDensities(w io.Writer, values []float64) error {
	byRow := slices.Repeat([]float64{math.NaN()}, len(p.Names))
	for i, row := range p.rows {
		byRow[row] = values[i]
	}
	out := table.NewWriter(w, "name", "log_density")
	for row, name := range p.Names {
		out.Row(name, byRow[row])
	}
	return out.Flush()
}
