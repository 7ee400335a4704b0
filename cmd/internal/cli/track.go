package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
	"github.com/congeal/congeal/raster"
)

func init() { commands = append(commands, trackCommand) }

func trackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "track MODEL INPUT... -o DIR",
		Short: "Follow a modelled object through frames",
		Long: `Follow the object of a photograph model through frames, starting each from the
last. A frame without it has the status lost, and is searched all over.

DIR gets track.csv (pose and scores for each frame; 'congeal apply' and 'congeal
draw --scores' both read it), overlay/ (the frames with the object outlined) and
report.html.`,
		Example: `  congeal fit faces -o out
  congeal track out/model.congeal frames -o tracked`,
		Args: cobra.MinimumNArgs(2),
	}
	newJob(cmd, "the folder to write", func(j *job, args []string) error {
		m, err := readModel(args[0])
		if err != nil {
			return err
		}
		frames, err := j.open(args[1:]...)
		if err != nil {
			return err
		}
		if err := j.startFolder(); err != nil {
			return err
		}
		tracked, err := m.Track(j.ctx, frames, j.progress)
		if err != nil {
			return err
		}
		if err := j.out.Write("track.csv", func(w io.Writer) error { return writeTrack(w, frames, m, tracked) }); err != nil {
			return err
		}
		j.sayTrack(tracked)
		if j.resultsOnly {
			return nil
		}
		if err := j.writeOverlays(frames, m, tracked); err != nil {
			return err
		}
		return j.reportTrack(frames, m, tracked)
	}).inputFlags(cmd)
	return cmd
}

func writeTrack(w io.Writer, frames item.Collection, m *model.Model, tracked []model.Tracked) error {
	rows := table.NewWriter(w, slices.Concat([]string{"name", "status", "found", "match", "error"}, poseColumns(2), scoreColumns(m.Rank()))...)
	for i, t := range tracked {
		pose := t.Pose.Entries()
		rows.Row(frames.Name(i), string(t.Status), t.Found, t.Match, t.Error, pose[:], t.Scores)
	}
	return rows.Flush()
}

func (j *job) sayTrack(tracked []model.Tracked) {
	statuses, regained := map[item.Status]int{}, 0
	for i, t := range tracked {
		if statuses[t.Status]++; t.Status == item.OK && statuses[item.OK] > 1 && tracked[i-1].Status == model.Lost {
			regained++
		}
	}
	j.summary.say("Held the object in %d of %d frames.", statuses[item.OK], len(tracked))
	if regained > 0 {
		j.summary.say("Times that it was lost and found again: %d.", regained)
	}
	j.sayStatuses(statuses)
	j.summary.set("frames", len(tracked))
	j.summary.set("found_again", regained)
	j.summary.say("Wrote track.csv in %s.", j.out.Final(""))
}

func (j *job) writeOverlays(frames item.Collection, m *model.Model, tracked []model.Tracked) error {
	return j.writePictures("overlay", len(tracked), func(i int) (*raster.Image, error) {
		frame, err := item.Image(frames, i)
		if errors.Is(err, item.ErrSkipped) {
			frame, err = raster.NewImage(m.Canvas.Layout), nil
		}
		if err != nil {
			return nil, err
		}
		return m.Overlay(frame, tracked[i]), nil
	})
}
