package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/distance"
	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
)

func init() { commands = append(commands, distanceCommand) }

func distanceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "distance INPUT... -o FILE",
		Short: "Measure how far apart all pairs of items are",
		Long: `Measure how far apart all pairs of point sets, images or meshes are, as bags of tuples.

  transport      how far one bag's mass must move to become the other's; exact
  subspace       between the items' reconstructions by a model
  bhattacharyya  between Gaussians fitted to the bags
  kernelised     the same in a feature space, which sees more than position and spread
  elastic        what is left after a smooth bending, as in classify

Items are compared as they lie, unless --pose or --model takes their poses out.`,
		Example: `  congeal distance sample/threes.npy -o apart.csv
  congeal distance masks --pose similarity --mirror -o apart.csv
  congeal distance meshes --model out/model.congeal -o apart.npy`,
		Args: cobra.MinimumNArgs(1),
	}
	var o distance.Options
	choiceFlag(cmd, &o.Measure, "measure", "what to measure (default: subspace with --model, elastic for silhouettes and outlines that may turn, else transport)",
		distance.Transport, distance.Subspace, distance.Bhattacharyya, distance.Kernelised, distance.Elastic)
	poseFlags(cmd, &o.Pose, &o.Mirror, "none")
	flags := cmd.Flags()
	modelPath := flags.String("model", "", "a model from fit, to pose the items and make their bags")
	flags.IntVar(&o.Points, "points", 0, "tuples taken from each image or mesh, and the most kept of a point set (default from the data)")
	flags.Float64Var(&o.Width, "width", 0, "width of the kernelised measure's radial kernel (default: half of the usual bag's radius)")
	flags.BoolVar(&o.Affinity, "affinity", false, "write the kernel K, for an SVM, and not the distance sqrt(2 - 2K)")
	newJob(cmd, "the .csv or .npy file to write", func(j *job, args []string) (err error) {
		extension := strings.ToLower(filepath.Ext(j.target))
		if extension != ".csv" && extension != ".npy" {
			return usagef("%s: distances are written as .csv or .npy", j.target)
		}
		if *modelPath != "" {
			if o.Model, err = readModel(*modelPath); err != nil {
				return err
			}
		}
		if err := o.Validate(); err != nil {
			return usagef("%w", err)
		}
		j.reading.Mass = o.Model == nil
		items, err := j.open(args...)
		if err != nil {
			return err
		}
		if err := j.startFile(); err != nil {
			return err
		}
		o.Seed = j.seed
		result, err := distance.Matrix(j.ctx, items, o, j.progress)
		if err != nil {
			return err
		}
		j.sayDistances(items, result, o.Affinity)
		return j.out.Write("", func(w io.Writer) error {
			if extension == ".npy" {
				return npy.Write(w, result.Values, items.Len(), items.Len())
			}
			return writeDistances(w, items, result)
		})
	}).inputFlags(cmd)
	return cmd
}

func (j *job) sayDistances(items item.Collection, r *distance.Result, affinity bool) {
	what := "distance"
	if affinity {
		what = "affinity"
	}
	as := fmt.Sprintf("bags of up to %d tuples (%s)", r.Points, r.Kind)
	if r.Measure == distance.Elastic {
		as = string(r.Form)
	}
	j.summary.say("Measured the %s %s between %d items, as %s.", r.Measure, what, items.Len(), as)
	if r.Thinned > 0 {
		j.summary.say("%d point sets were thinned evenly to that size; --points keeps more.", r.Thinned)
	}
	if r.Width > 0 {
		j.summary.say("The kernel's width is %.6g.", r.Width)
		j.summary.set("width", r.Width)
	}
	statuses, first := map[item.Status]int{}, -1
	for i, status := range r.Status {
		if statuses[status]++; status != item.OK && first < 0 {
			first = i
		}
	}
	if first >= 0 {
		j.summary.say("%d of the items need a look, such as %s (%s); those that could not be used have empty rows.",
			items.Len()-statuses[item.OK], items.Name(first), r.Status[first])
	}
	j.summary.say("The matrix is in %s.", j.out.Final(""))
	j.summary.set("items", items.Len())
	j.summary.set("measure", r.Measure)
	j.summary.set("points", r.Points)
	j.summary.set("statuses", statuses)
}

func writeDistances(w io.Writer, items item.Collection, r *distance.Result) error {
	header := []string{"name"}
	for i := range items.Len() {
		header = append(header, items.Name(i))
	}
	rows := table.NewWriter(w, header...)
	for i, name := range header[1:] {
		rows.Row(name, r.Row(i))
	}
	return rows.Flush()
}
