package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

func init() { commands = append(commands, morphCommand) }

func morphCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "morph A B -o FILE",
		Short: "Turn one item into another by moving its parts",
		Long: `Turn one image, clip, point set or mesh into another, by moving each part to where
it corresponds. Name one of many items in a file as stack.tif#12, counting from 0.

The extension of FILE chooses the format: .gif, .tif, .png or .npy for images, .csv
or .npy for points, .ply, .obj or .vtk for meshes. Where a file holds one item, the
frames are numbered.`,
		Example: `  congeal morph 'sample/threes.npy#0' 'sample/threes.npy#1' -o morph.gif
  congeal morph a.jpg b.jpg --model out/model.congeal -o morph.gif`,
		Args: cobra.ExactArgs(2),
	}
	frames := cmd.Flags().Int("frames", 21, "how many items to write, both ends included")
	modelPath := cmd.Flags().String("model", "", "a model whose correspondence to follow (default: found from the two items)")
	newJob(cmd, "the file to write", func(j *job, args []string) (err error) {
		if *frames < 2 || *frames > model.MaxMorphFrames {
			return usagef("--frames %d: choose 2 to %d", *frames, model.MaxMorphFrames)
		}
		if err := format.CanWrite(j.target); err != nil {
			return usageError{err}
		}
		options, ends := model.MorphOptions{Frames: *frames}, [2]item.Item{}
		if *modelPath != "" {
			if options.Model, err = readModel(*modelPath); err != nil {
				return err
			}
		}
		for i, name := range args {
			if ends[i], err = j.openOne(name); err != nil {
				return err
			}
		}
		if err := j.startFile(); err != nil {
			return err
		}
		morph, err := model.Morph(j.ctx, ends[0], ends[1], options)
		if err != nil {
			return fmt.Errorf("%s to %s: %w", args[0], args[1], err)
		}
		j.summary.say("Morphed %s into %s in %d frames.", args[0], args[1], morph.Len())
		j.summary.set("frames", morph.Len())
		return j.writeItems(morph)
	}).inputFlags(cmd)
	return cmd
}

// openOne returns the item that a path holds, or that it names as path#index.
func (j *job) openOne(name string) (item.Item, error) {
	path := name
	if _, err := os.Stat(name); err != nil && strings.Contains(name, "#") {
		path = name[:strings.LastIndex(name, "#")]
	}
	items, err := j.open(path)
	if err != nil {
		return item.Item{}, err
	}
	index := 0
	if path != name {
		index, err = items.Find(name)
	} else if items.Len() > 1 {
		err = fmt.Errorf("%s holds %d items: name one, such as %s, or give --as clips", name, items.Len(), items.Name(0))
	}
	if err != nil {
		return item.Item{}, err
	}
	return items.Item(index)
}
