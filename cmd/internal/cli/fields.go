package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/transforms"
	"github.com/congeal/congeal/internal/names"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/raster"
)

func init() { commands = append(commands, fieldsCommand) }

func fieldsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fields TRANSFORMS -o DIR",
		Short: "Export transforms as displacement fields for ITK, ANTs and Slicer, with their Jacobians",
		Long: `Write each item's whole transform, matrix and warp together, as a displacement field
in displacement/, and the determinant of its Jacobian in jacobian/. Resampling an
item through its field gives the aligned image.`,
		Example: `  congeal fields out/transforms.csv -o fields
  congeal fields out/transforms.csv --inverse --item scan7 --format nrrd -o back`,
		Args: cobra.ExactArgs(1),
	}
	var (
		o         align.ApplyOptions
		only      []string
		extension = "nii.gz"
	)
	cmd.Flags().BoolVar(&o.Inverse, "inverse", false, "write the fields that take images from the common frame to each item's own")
	cmd.Flags().StringArrayVar(&only, "item", nil, "the `name` of an item to export; may be given again (default: all that are ok)")
	choiceFlag(cmd, &extension, "format", "the kind of file", "nii.gz", "nii", "nrrd")
	newJob(cmd, "the `folder` to write", func(j *job, args []string) error {
		table, err := transforms.Read(args[0])
		if err != nil {
			return err
		}
		rows, err := rowsNamed(table, only)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		return j.writeFields(table, rows, o, "."+extension)
	})
	return cmd
}

// listOf returns the names of a table's rows.
func listOf(table transforms.Table) names.List {
	return rowNamed{make(item.List, len(table.Names)), table.Names}
}

// rowsNamed returns the rows with the given names, or with none all that are ok.
func rowsNamed(table transforms.Table, wanted []string) (rows []int, err error) {
	chosen := make([]bool, len(table.Names))
	for _, name := range wanted {
		row, err := names.Find(listOf(table), name)
		if err != nil {
			return nil, err
		}
		chosen[row] = true
	}
	for row, status := range table.Status {
		if chosen[row] || wanted == nil && status == item.OK {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (j *job) writeFields(table transforms.Table, rows []int, o align.ApplyOptions, extension string) error {
	mapping, err := align.NewMapping(table.Transforms, o.For(table))
	if err == nil {
		err = j.startFolder()
	}
	folders := []string{"displacement", "jacobian"}
	for k := 0; k < len(folders) && err == nil; k++ {
		err = os.MkdirAll(j.out.Path(folders[k]), 0o777)
	}
	if err != nil {
		return err
	}
	short := names.Short(listOf(table))
	err = parallel.Ordered(j.ctx, len(rows), func(k int) (bool, error) {
		field, jacobian, err := mapping.Displacement(rows[k])
		for f, m := range []*raster.Image{field, jacobian} {
			if err == nil {
				_, err = format.Write(j.out.Path(folders[f]+"/"+short[rows[k]]+extension), item.Images(m))
			}
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", table.Names[rows[k]], err)
		}
		return true, err
	}, func(k int, _ bool) error {
		j.progress("Writing", k+1, len(rows))
		return nil
	})
	j.summary.set("items", len(rows))
	j.summary.say("Wrote the fields of %d of %d items to %s, and their Jacobians to %s.", len(rows), len(table.Names), j.out.Final(folders[0]), j.out.Final(folders[1]))
	if table.LineOffset != 0 {
		j.summary.say("The fields leave out the offset of %.3g pixels between odd and even rows.", table.LineOffset)
	}
	return err
}
