package format

import (
	"fmt"

	"github.com/congeal/congeal/internal/limit"
	"github.com/congeal/congeal/item"
)

// clipIfWanted makes a file one clip, if the options ask for clips.
func (c *Collection) clipIfWanted(in *input) *input {
	if c.options.As != Clips || in.err != nil {
		return in
	}
	clip := clipOf(in.path, []*input{in})
	clip.detail = in.detail
	return clip
}

// clipsIfWanted makes clips of a folder's files, if the options ask for clips:
// one of each stack, or where there are no stacks one of the whole folder.
func (c *Collection) clipsIfWanted(folder string, files []*input) []*input {
	if c.options.As != Clips {
		return files
	}
	var clips []*input
	var frames []string
	stacks := false
	for _, in := range files {
		clips, frames = append(clips, c.clipIfWanted(in)), append(frames, in.path)
		stacks = stacks || in.count > 1
	}
	if stacks {
		return clips
	}
	clip := clipOf(folder, files)
	clip.frames = frames
	return []*input{clip}
}

// clipOf returns the input whose one item is all the images of the files.
func clipOf(path string, files []*input) *input {
	read := func(int) (clip item.Item, err error) {
		for _, in := range files {
			if err = appendFrames(&clip, in); err != nil && in.path != path {
				err = named(in.path, err)
			}
			if err != nil {
				break
			}
		}
		return clip, err
	}
	return &input{path: path, count: 1, form: imageForm, item: read}
}

func appendFrames(clip *item.Item, in *input) error {
	if in.err != nil {
		return in.err
	}
	for i := range in.count {
		frame, err := in.item(i)
		if err != nil {
			return err
		}
		if frame.Image == nil {
			return fmt.Errorf("a clip is made of images, and this is %s", frame.Form())
		}
		if err := limit.Count((len(clip.Clip)+in.count-i)*len(frame.Image.Data), limit.ItemBytes, "bytes in a clip"); err != nil {
			return err
		}
		clip.Clip = append(clip.Clip, frame.Image)
	}
	return nil
}
