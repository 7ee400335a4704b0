package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/classify"
	"github.com/congeal/congeal/density"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/labels"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/group"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/report"
)

func init() { commands = append(commands, classifyCommand) }

// A classifyRun is the flags of one run of classify.
type classifyRun struct {
	*job
	options                             classify.Options
	examplesPath, truthPath, lenderPath string
	together, page                      bool
}

func classifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "classify INPUT... --examples DIR -o FILE",
		Short: "Label characters, symbols or shapes from one or a few examples per class",
		Long: `Label images of ink, outlines or meshes from examples: DIR has a folder for each class
or, with no folders, a file for each. Images may have any size, and dark or light ink.
Each label comes with a score and the runner-up; close calls have the status ambiguous.`,
		Example: `  congeal classify scans/ --examples examples/ -o labels.csv
  congeal classify masks/ --examples examples/ --pose similarity --mirror --reject 0.05 -o labels.csv
  congeal classify digits.npy --examples examples/ --together --truth digits.csv -o labels.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	r := &classifyRun{options: classify.Options{Method: classify.Best}}
	r.job = newJob(cmd, "CSV `file` of names and labels", func(_ *job, args []string) error { return r.run(args) })
	r.inputFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&r.examplesPath, "examples", "", "`folder` with a folder of examples for each class")
	flags.BoolVar(&r.together, "together", false, "also use the items' likeness to each other")
	flags.StringVar(&r.truthPath, "truth", "", "true labels to score against: a table, an IDX or .npy `file`, or a folder with a folder for each class")
	flags.BoolVar(&r.page, "report", false, "write a page beside the output, as --truth does")
	flags.StringVar(&r.lenderPath, "transforms", "", "`table` of other classes' transforms, whose density the latent and transform methods borrow")
	choiceFlag(cmd, &r.options.Method, "method", "how to compare an item with an example", classify.Best, classify.Latent, classify.Transform)
	flags.Float64Var(&r.options.Reject, "reject", 0, "answer 'none of these' for items that fit no class, turning away at most this `share` of true members, such as 0.05")
	flags.BoolVar(&r.options.ClassScores, "class-scores", false, "add a column with each class's score")
	poseFlags(cmd, &r.options.Pose, &r.options.Mirror, "images are upright, other items in any pose")
	return cmd
}

// poseFlags adds the flags that say what does not count as a difference between items.
func poseFlags(cmd *cobra.Command, pose *group.Family, mirror *bool, byDefault string) {
	choiceFlag(cmd, pose, "pose", "the transform to take out of each item (default: "+byDefault+")",
		group.None, group.Translation, group.Rigid, group.Similarity, group.Affine)
	cmd.Flags().BoolVar(mirror, "mirror", false, "items may be mirror images of each other, at any angle")
}

func (r *classifyRun) run(paths []string) error {
	switch {
	case r.examplesPath == "":
		return usagef("name the folder of examples with --examples")
	case r.lenderPath != "" && r.options.Method == classify.Best:
		return usagef("--transforms needs --method latent or --method transform")
	case strings.EqualFold(filepath.Ext(r.target), ".html"):
		return usagef("the output is a CSV file; --report writes a page beside it")
	case r.page && r.resultsOnly:
		return usagef("--report asks for the page that --results-only leaves out")
	}
	if err := r.options.Validate(); err != nil {
		return usagef("%w", err)
	}
	folders, err := format.Subfolders(r.examplesPath)
	if err != nil {
		return err
	}
	if len(folders) == 0 {
		folders = []string{r.examplesPath}
	}
	if r.reading.As == "" && !holdShapes(folders) {
		r.reading.As = format.Images
	}
	items, err := r.open(paths...)
	if err != nil {
		return err
	}
	truth, err := r.readTruth(items)
	if err != nil {
		return err
	}
	examples, classifier, err := r.learn(folders)
	if err == nil {
		err = r.startFile()
	}
	if err != nil {
		return err
	}
	label := classifier.Label
	if r.together {
		label = classifier.LabelTogether
	}
	result, err := label(r.ctx, items, r.progress)
	if err != nil {
		return err
	}
	labels.Respell(truth, result.Classes)
	return r.write(items, report.Labels{Result: result, Examples: examples, Truth: truth})
}

// holdShapes reports whether the folders hold point sets or meshes. Other faults are found when they are read.
func holdShapes(folders []string) bool {
	items, err := format.Open(folders[:1], format.Options{})
	if err != nil {
		return false
	}
	it, err := items.Item(0)
	_ = items.Close() // it was only read
	return err == nil && it.Image == nil && it.Clip == nil
}

func (r *classifyRun) learn(folders []string) (item.Collection, *classify.Classifier, error) {
	o := r.options
	o.Seed = r.seed
	if r.lenderPath != "" {
		lender, err := readPoses(r.lenderPath)
		if err != nil {
			return nil, nil, err
		}
		// The density is evaluated for every item and example.
		const maxSamples = 1024
		if o.Prior, err = lender.fit(r.job, density.Options{MaxSamples: maxSamples}); err != nil {
			return nil, nil, err
		}
	}
	r.reading.SkipUnreadable = false // a class must not go missing
	examples, err := r.open(folders...)
	if err != nil {
		return nil, nil, err
	}
	classifier, err := classify.New(r.ctx, examples, labels.FromFolders(r.examplesPath, examples), o)
	if err != nil {
		return nil, nil, fmt.Errorf("--examples %s: %w", r.examplesPath, err)
	}
	return examples, classifier, nil
}

func (r *classifyRun) write(items item.Collection, labels report.Labels) error {
	if err := r.summarise(labels); err != nil {
		return err
	}
	err := r.out.Write("", func(w io.Writer) error { return writeLabels(w, items, labels, r.options.ClassScores) })
	if err != nil || r.resultsOnly || !r.page && labels.Truth == nil {
		return err
	}
	base := filepath.Base(r.target)
	beside, o := filepath.Join("..", strings.TrimSuffix(base, filepath.Ext(base))+".html"), r.reportOptions()
	r.announceReport(r.out.Final(beside))
	return r.out.Write(beside, func(w io.Writer) error { return report.Classify(r.ctx, w, items, labels, o) })
}

func (r *classifyRun) summarise(labels report.Labels) error {
	counts, statuses, labelled := map[string]int{}, map[item.Status]int{}, 0
	for _, verdict := range labels.Items {
		if statuses[verdict.Status]++; verdict.Label != "" {
			counts[verdict.Label]++
			labelled++
		}
	}
	r.summary.say("Labelled %d of %d items from %d examples of %d classes.", labelled, len(labels.Items), labels.Examples.Len(), len(labels.Classes))
	if n := statuses[item.Ambiguous]; n > 0 {
		r.summary.say("Close calls, with the status ambiguous: %d. Look at them, and add some to the examples.", n)
	}
	if statuses[item.Doubtful] > 0 {
		r.summary.say("The examples look like photographs, and classify compares ink, so every label has the status doubtful.")
	}
	if o := r.options; labels.Silhouettes && o.Method == classify.Best && o.Pose == "" && !o.Mirror {
		r.summary.say("The examples are silhouettes. If their angle means nothing, --pose similarity labels them better; add --mirror if they may be flipped.")
	}
	if r.options.Reject > 0 {
		r.summary.say("Items that fit no class, with a score under %.3g and the status no-match: %d.", labels.Threshold, statuses[item.NoMatch])
		r.summary.set("threshold", labels.Threshold)
	}
	r.summary.set("statuses", statuses)
	r.summary.set("items", len(labels.Items))
	r.summary.set("labelled", labelled)
	r.summary.set("counts", counts)
	if labels.Truth == nil {
		return nil
	}
	confusion, err := labels.Confusion(labels.Truth)
	if err != nil {
		return fmt.Errorf("%s: %w", r.truthPath, err)
	}
	if strangers := confusion.Classes[len(labels.Classes):]; len(strangers) > 0 {
		r.summary.say("True labels with no example, such as %q: %d.", strangers[0], len(strangers))
	}
	r.summary.say("Accuracy: %.1f%% (%d of %d).", 100*confusion.Accuracy(), confusion.Right, confusion.Total)
	r.summary.set("accuracy", confusion.Accuracy())
	r.summary.set("classes", confusion.Classes)
	r.summary.set("confusion", confusion.Counts)
	return nil
}

func writeLabels(w io.Writer, items item.Collection, labels report.Labels, byClass bool) error {
	header := []string{"name", "label", "runner_up", "margin", "example", "status"}
	if labels.Truth != nil {
		header = append(header, "truth")
	}
	header = append(header, "score")
	for k := 0; byClass && k < len(labels.Classes); k++ {
		header = append(header, "score_"+labels.Classes[k])
	}
	out := table.NewWriter(w, header...)
	for i, verdict := range labels.Items {
		row := []any{items.Name(i), verdict.Label, verdict.RunnerUp, nil, nil, verdict.Status}
		if labels.Truth != nil {
			row = append(row, labels.Truth[i])
		}
		if verdict.Example >= 0 {
			row[3], row[4] = float32(verdict.Margin), labels.Examples.Name(verdict.Example)
			row = append(row, float32(verdict.Score))
		}
		for _, score := range verdict.Scores {
			row = append(row, float32(score))
		}
		out.Row(append(row, make([]any, len(header)-len(row))...)...)
	}
	return out.Flush()
}
