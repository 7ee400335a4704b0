package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/congeal/congeal/format/npy"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// modelName is the model in the output folder of fit.
const modelName = "model.congeal"

// readModel reads a model file, or the one in a folder that fit wrote.
func readModel(path string) (*model.Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, modelName)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	m, err := model.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// writeFitted writes what fit and project share: the points with and without their pose, and the scores.
func (j *job) writeFitted(items item.Collection, result *model.Result, export string) error {
	statuses := map[item.Status]int{}
	flipped := 0
	var found verdicts
	err := j.out.Write("points.npy", func(own io.Writer) error {
		return j.out.Write("aligned.npy", func(aligned io.Writer) error {
			return j.out.Write("scores.csv", func(scores io.Writer) error {
				return writeResult(own, aligned, scores, items, result, func(name string, f model.Fitted) {
					found.add(name, f)
					if statuses[f.Status]++; f.Flipped() {
						flipped++
					}
				})
			})
		})
	})
	if err != nil {
		return err
	}
	j.sayStatuses(statuses)
	j.sayVerdicts(result.Model, &found)
	if result.Model.Mirror {
		j.summary.say("%d items are mirror images of the model.", flipped)
		j.summary.set("flipped", flipped)
	}
	j.summary.say("Wrote points.npy, aligned.npy and scores.csv in %s.", j.out.Final(""))
	if statuses[item.Partial] > 0 {
		if err := j.writeMissing(result); err != nil {
			return err
		}
	}
	return j.export(items, result, export)
}

// writeMissing writes for each item a row with 1 at the points that were estimated.
func (j *job) writeMissing(result *model.Result) error {
	j.summary.say("A partial item lacks some of its points; missing.npy marks those, which are estimates.")
	return j.out.Write("missing.npy", func(w io.Writer) error {
		row := make([]uint8, result.Model.Mean.Len())
		rows := npy.NewWriter[uint8](w, result.Len(), len(row))
		for i := range result.Len() {
			f, err := result.Item(i)
			if err != nil {
				return err
			}
			for k := range row {
				if row[k] = 0; f.Missing != nil && f.Missing[k] {
					row[k] = 1
				}
			}
			if err := rows.Write(row); err != nil {
				return err
			}
		}
		return rows.Close()
	})
}

// writeResult goes through the items once, since they may be kept far away.
func writeResult(own, aligned, scores io.Writer, items item.Collection, result *model.Result, seen func(name string, f model.Fitted)) error {
	m := result.Model
	shape := []int{result.Len(), m.Mean.Len(), m.Mean.Dim}
	ownPoints, alignedPoints := npy.NewWriter[float64](own, shape...), npy.NewWriter[float64](aligned, shape...)
	rows := table.NewWriter(scores, slices.Concat(
		[]string{"name", "status", "error", "rank", "size", "centroid_size", "flipped", "oddness", "flags"}, poseColumns(m.Spatial), scoreColumns(m.Rank()))...)
	for i := range result.Len() {
		f, err := result.Item(i)
		if err == nil {
			err = errors.Join(ownPoints.Write(f.Points.Data), alignedPoints.Write(f.Aligned.Data))
		}
		if err != nil {
			return err
		}
		var pose []float64
		for row := range m.Spatial {
			pose = append(append(pose, f.Pose.Linear[row][:m.Spatial]...), f.Pose.Shift[row])
		}
		rows.Row(items.Name(i), string(f.Status), f.Error, f.Rank, f.Size, f.CentroidSize(), f.Flipped(), f.Oddness, flagsCell(f), pose, f.Scores)
		seen(items.Name(i), f)
	}
	return errors.Join(ownPoints.Close(), alignedPoints.Close(), rows.Flush())
}

// poseColumns names the entries of a matrix of dim rows and dim+1 columns.
func poseColumns(dim int) (names []string) {
	for k := range dim * (dim + 1) {
		names = append(names, fmt.Sprintf("m%d%d", k/(dim+1), k%(dim+1)))
	}
	return names
}

func scoreColumns(modes int) (names []string) {
	for k := range modes {
		names = append(names, fmt.Sprint("pc", k+1))
	}
	return names
}

// sayStatuses counts the items that are not ok.
func (j *job) sayStatuses(statuses map[item.Status]int) {
	var counts []string
	for _, status := range slices.Sorted(maps.Keys(statuses)) {
		if status != item.OK {
			counts = append(counts, fmt.Sprint(statuses[status], " ", status))
		}
	}
	if counts != nil {
		j.summary.say("Check the status column: %s.", strings.Join(counts, ", "))
	}
	j.summary.set("statuses", statuses)
}
