package cli

import (
	"context"
	"io"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/report"
)

// reportName is the page in an output folder.
const reportName = "report.html"

func (j *job) reportFit(items item.Collection, result *model.Result, groups *groupTable) error {
	quality, err := j.writeQuality(items, result)
	if err != nil {
		return err
	}
	return writeReport(j, func(ctx context.Context, w io.Writer, items item.Collection, result *model.Result, o report.Options) error {
		o.Quality = quality
		return report.Fit(ctx, w, items, result, o)
	}, items, result, groups)
}

// writeQuality measures a model of shapes for the report, and saves the numbers that it plots.
func (j *job) writeQuality(items item.Collection, result *model.Result) (*model.Quality, error) {
	if kind := result.Model.Kind; j.resultsOnly || kind != model.Surface && kind != model.Outline {
		return nil, nil
	}
	j.progress("measuring the model", 0, 1)
	q, err := result.Model.Quality(j.ctx, items, result)
	if err != nil {
		return nil, err
	}
	return q, j.out.Write("quality.csv", func(w io.Writer) error {
		rows := table.NewWriter(w, "modes", "compactness", "generalisation", "specificity")
		for k, modes := range q.Modes {
			rows.Row(modes, q.Compactness[k], q.Generalisation[k], q.Specificity[k])
		}
		return rows.Flush()
	})
}

func (j *job) reportProject(items item.Collection, result *model.Result, groups *groupTable) error {
	return writeReport(j, report.Project, items, result, groups)
}

func (j *job) reportAlign(items item.Collection, result *align.Result, groups *groupTable) error {
	return writeReport(j, report.Align, items, result, groups)
}

func (j *job) reportTrack(frames item.Collection, m *model.Model, tracked []model.Tracked) error {
	return writeReport(j, report.Track, frames, report.Trail{Model: m, Frames: tracked}, nil)
}

// A pageWriter is one of the functions of package report.
type pageWriter[Result any] func(context.Context, io.Writer, item.Collection, Result, report.Options) error

// writeReport adds a page to the job's output folder, unless only results are wanted.
// The page repeats the summary so far, so it comes last. Groups may be nil.
func writeReport[Result any](j *job, write pageWriter[Result], items item.Collection, result Result, groups *groupTable) error {
	if j.resultsOnly {
		return nil
	}
	if err := groups.match(j, items); err != nil {
		return err
	}
	if groups != nil {
		groups.sayLookalikes(j)
	}
	o := j.reportOptions()
	if groups != nil {
		o.Groups, o.Comparisons = groups.groups, groups.comparisons
	}
	if err := j.out.Write(reportName, func(w io.Writer) error { return write(j.ctx, w, items, result, o) }); err != nil {
		return err
	}
	j.announceReport(j.out.Final(reportName))
	return nil
}

func (j *job) reportOptions() report.Options {
	j.progress("writing the report", 0, 1)
	var notes []string
	for _, items := range j.opened {
		notes = append(notes, items.Notes()...)
	}
	return report.Options{Notes: append(notes, j.summary.lines...)}
}

func (j *job) announceReport(path string) {
	j.summary.say("Open %s in a browser to check the result.", path)
	j.summary.set("report", path)
}
