package cli

import (
	"cmp"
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
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/report"
)

func init() { commands = append(commands, classifyCommand) }

// A classifyRun is the flags of one run of classify.
type classifyRun struct {
	*job
	method                              classify.Method
	examplesPath, truthPath, lenderPath string
	together, page                      bool
}

func classifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "classify INPUT... --examples DIR -o FILE",
		Short: "Label characters or symbols from one or a few examples per class",
		Long: `Label images of ink from examples: DIR has a folder for each class or, with
no folders, a file for each. Images may have any size, and dark or light ink.
Each label comes with the runner-up and a margin; check the low margins first.`,
		Example: `  congeal classify scans/ --examples examples/ -o labels.csv
  congeal classify digits.npy --examples examples/ --together --truth digits.csv -o labels.csv`,
		Args: cobra.MinimumNArgs(1),
	}
	r := &classifyRun{method: classify.Best}
	r.job = newJob(cmd, "CSV `file` of names and labels", func(_ *job, args []string) error { return r.run(args) })
	r.inputFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&r.examplesPath, "examples", "", "`folder` with a folder of examples for each class")
	flags.BoolVar(&r.together, "together", false, "also use the items' likeness to each other")
	flags.StringVar(&r.truthPath, "truth", "", "true labels to score against: a table, an IDX or .npy `file`, or a folder with a folder for each class")
	flags.BoolVar(&r.page, "report", false, "write a page beside the output, as --truth does")
	flags.StringVar(&r.lenderPath, "transforms", "", "`table` of other classes' transforms, whose density the latent and transform methods borrow")
	choiceFlag(cmd, &r.method, "method", "how to compare an item with an example", classify.Best, classify.Latent, classify.Transform)
	return cmd
}

func (r *classifyRun) run(paths []string) error {
	switch {
	case r.examplesPath == "":
		return usagef("name the folder of examples with --examples")
	case r.lenderPath != "" && r.method == classify.Best:
		return usagef("--transforms needs --method latent or --method transform")
	case strings.EqualFold(filepath.Ext(r.target), ".html"):
		return usagef("the output is a CSV file; --report writes a page beside it")
	}
	r.reading.As = cmp.Or(r.reading.As, format.Images)
	items, err := r.open(paths...)
	if err != nil {
		return err
	}
	truth, err := r.readTruth(items)
	if err != nil {
		return err
	}
	examples, classifier, err := r.learn()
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

func (r *classifyRun) learn() (item.Collection, *classify.Classifier, error) {
	o := classify.Options{Method: r.method, Seed: r.seed}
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
	folders, err := format.Subfolders(r.examplesPath)
	if err != nil {
		return nil, nil, err
	}
	if len(folders) == 0 {
		folders = []string{r.examplesPath}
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
	err := r.out.Write("", func(w io.Writer) error { return writeLabels(w, items, labels) })
	if err != nil || r.resultsOnly || !r.page && labels.Truth == nil {
		return err
	}
	base := filepath.Base(r.target)
	beside, o := filepath.Join("..", strings.TrimSuffix(base, filepath.Ext(base))+".html"), r.reportOptions()
	r.announceReport(r.out.Final(beside))
	return r.out.Write(beside, func(w io.Writer) error { return report.Classify(r.ctx, w, items, labels, o) })
}

func (r *classifyRun) summarise(labels report.Labels) error {
	counts, labelled := map[string]int{}, 0
	for _, verdict := range labels.Items {
		if verdict.Status == item.OK {
			counts[verdict.Label]++
			labelled++
		}
	}
	r.summary.say("Labelled %d of %d items from %d examples of %d classes.", labelled, len(labels.Items), labels.Examples.Len(), len(labels.Classes))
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

func writeLabels(w io.Writer, items item.Collection, labels report.Labels) error {
	header := []string{"name", "label", "runner_up", "margin", "example", "status"}
	if labels.Truth != nil {
		header = append(header, "truth")
	}
	out := table.NewWriter(w, header...)
	for i, verdict := range labels.Items {
		row := []any{items.Name(i), verdict.Label, verdict.RunnerUp, nil, nil, verdict.Status}
		if verdict.Status == item.OK {
			row[3], row[4] = float32(verdict.Margin), labels.Examples.Name(verdict.Example)
		}
		if labels.Truth != nil {
			row = append(row, labels.Truth[i])
		}
		out.Row(row...)
	}
	return out.Flush()
}
