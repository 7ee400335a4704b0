package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/model"
)

func init() { commands = append(commands, fitCommand) }

func fitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fit INPUT... -o DIR",
		Short: "Find what corresponds to what in a collection, and learn how it varies",
		Long: `Find what corresponds to what in a collection of images, point sets, outlines
or meshes, with no landmarks and no reference, and learn how the items vary.

DIR gets model.congeal, points.npy (row j is the same place on every item),
aligned.npy (the same without the pose), scores.csv and report.html.`,
		Example: `  congeal fit sample/threes.npy -o out
  congeal fit meshes -o out --mirror`,
		Args: cobra.MinimumNArgs(1),
	}
	options := fitFlags(cmd)
	landmarks := cmd.Flags().String("landmarks", "", "known landmarks on some items, to pin the correspondence: a folder of files named like them, a TPS file, or a table with a name column")
	export, groups, masks := exportFlag(cmd), comparisonFlags(cmd), regionFlags(cmd, &options.Photo)
	newJob(cmd, "the folder to write", func(j *job, args []string) error {
		options.Seed = j.seed
		if err := options.Validate(); err != nil {
			return usageError{err}
		}
		if region := options.Photo.Region; masks.path != "" && (region != "" && region != model.AlphaRegion || options.Photo.Threshold != 0) {
			return usageError{errors.New("--mask is the region: leave out --region and --threshold")}
		}
		files, err := j.open(args...)
		if err != nil {
			return err
		}
		if err := groups.prepare(j, files); err != nil {
			return err
		}
		if *landmarks != "" {
			if options.Landmarks, err = format.ReadKnownLandmarks(*landmarks, files); err != nil {
				return err
			}
		}
		items, err := masks.apply(j, files)
		if err != nil {
			return err
		}
		if err := j.startFolder(); err != nil {
			return err
		}
		options.Engine = j.engine
		result, err := model.Fit(j.ctx, items, *options, j.progress)
		if err != nil {
			return err
		}
		if err := j.out.Write(modelName, result.Model.Encode); err != nil {
			return err
		}
		j.sayModel(result)
		j.sayWorkingSize(result.Model)
		if err := j.writeFitted(items, result, *export); err != nil {
			return err
		}
		if err := groups.compare(j, result); err != nil {
			return err
		}
		return j.reportFit(items, result, groups)
	}).inputFlags(cmd)
	return cmd
}

func fitFlags(cmd *cobra.Command) *model.Options {
	o := &model.Options{Criterion: model.SubspaceCriterion, Pose: group.Similarity, Solver: model.Auction}
	choiceFlag(cmd, &o.Kind, "bag", "what to make of each item (default: what suits the input)", model.Kinds()...)
	choiceFlag(cmd, &o.Criterion, "criterion", "minimise the trace of the covariance, or its log determinant", model.MeanCriterion, model.SubspaceCriterion)
	choiceFlag(cmd, &o.Pose, "pose", "the transform to take out of each item", group.None, group.Translation, group.Rigid, group.Similarity, group.Affine)
	choiceFlag(cmd, &o.Solver, "solver", "how to find each bag's order", model.Auction, model.Sinkhorn, model.SMO)
	flags := cmd.Flags()
	flags.IntVar(&o.Modes, "modes", 0, "size of the subspace (default: from the data)")
	flags.IntVar(&o.Points, "points", 0, "tuples in each bag (default: from the data)")
	flags.IntVar(&o.Spatial, "spatial", 0, "how many of a point's first coordinates the pose moves, as in 2 for x, y, intensity (default: up to 3)")
	flags.Float64Var(&o.E1, "e1", 0, "ε₁ of the subspace criterion log|C + ε₁I| + ε₂ tr C, in squared units (default: from the data)")
	flags.Float64Var(&o.E2, "e2", 0, "ε₂ of that criterion (default: 0.01/ε₁)")
	flags.Float64Var(&o.Lambda, "lambda", 0, "λ, the push of --solver smo towards a permutation, in squared spacings of the points (default 0.02)")
	flags.BoolVar(&o.Mirror, "mirror", false, "items may be mirror images of each other")
	flags.BoolVar(&o.Exact, "exact", false, "pure permutations: keep each point set's own tuples, with no resampling or smoothing")
	return o
}

// sayModel sums up what was learnt, and how the fit went.
func (j *job) sayModel(result *model.Result) {
	m := result.Model
	j.summary.say("Fitted %d items as %s: %d tuples of %d numbers each, pose %s.", result.Len(), m.Kind, m.Mean.Len(), m.Mean.Dim, m.Pose)
	if len(result.History) > 0 {
		j.summary.say("Objective by round: %s.", describeHistory(result.History))
	}
	if m.MixedHands() {
		j.summary.say("Some items look like mirror images of the others. If left and right are to be pooled, fit again with --mirror.")
	}
	j.summary.say("Stopped: %s.", result.Stopped)
	j.summary.say("%d modes explain %.1f%% of the variance.", m.Rank(), 100*m.Explained())
	for key, value := range map[string]any{
		"bag": m.Kind, "points": m.Mean.Len(), "dimension": m.Mean.Dim, "pose": m.Pose, "modes": m.Rank(),
		"explained": m.Explained(), "rounds": result.History, "stopped": result.Stopped,
	} {
		j.summary.set(key, value)
	}
}

// describeHistory lists the objectives, in a run for each stage and regularisation.
func describeHistory(history []model.Step) string {
	var text strings.Builder
	for i, step := range history {
		if i == 0 || step.Stage != history[i-1].Stage || step.Regularisation != history[i-1].Regularisation {
			if i > 0 {
				text.WriteString("; ")
			}
			text.WriteString(step.Stage)
			if step.Regularisation != 0 {
				fmt.Fprintf(&text, " at %.2g:", step.Regularisation)
			}
		}
		fmt.Fprintf(&text, " %.4g", step.Objective)
	}
	return text.String()
}
