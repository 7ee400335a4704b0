package cli

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/bag"
	"github.com/congeal/congeal/format"
	"github.com/congeal/congeal/format/landmarks"
	"github.com/congeal/congeal/format/table"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
	"github.com/congeal/congeal/model"
)

// meshExports are the values of --export that ask for whole surfaces.
var meshExports = []string{"ply", "obj", "vtk"}

func exportFlag(cmd *cobra.Command) *string {
	form := new(string)
	choiceFlag(cmd, form, "export", "also write, in one handedness, the corresponding points for geomorph, ShapeWorks or Slicer, or each surface on the template's mesh",
		append([]string{"csv", "tps", "particles", "mrk.json"}, meshExports...)...)
	return form
}

// export writes each item in its own coordinates, but with the model's handedness.
func (j *job) export(items item.Collection, result *model.Result, form string) error {
	switch {
	case form == "":
		return nil
	case slices.Contains(meshExports, form) && result.Model.Kind != model.Surface:
		return usagef("--export %s needs a model of surfaces, and this is one of %s", form, result.Model.Kind)
	case slices.Contains(meshExports, form):
		return j.exportMeshes(items, result, form)
	}
	j.summary.say("Exported the points to points.%s.", form)
	return landmarks.Write(j.out.Path("points."+form), items, landmarkNames(items, result.Model), func(i int) (bag.Bag, error) {
		f, err := result.Item(i)
		if err != nil || math.IsNaN(f.Error) {
			return bag.Bag{}, err
		}
		return f.Points.Columns(result.Model.Spatial).Moved(f.OneHanded(), result.Model.Spatial), nil
	})
}

// landmarkNames returns the names that the first readable item gives its rows, if the model keeps those.
func landmarkNames(items item.Collection, m *model.Model) []string {
	for i := 0; i < items.Len() && m.Kind == model.Landmarks; i++ {
		if it, err := items.Item(i); err == nil && it.Landmarks != nil {
			return it.Landmarks.Names
		}
	}
	return nil
}

func (j *job) exportMeshes(items item.Collection, result *model.Result, form string) error {
	if err := os.Mkdir(j.out.Path("meshes"), 0o777); err != nil {
		return err
	}
	files, taken := make([]string, items.Len()), map[string]bool{}
	for i := range files {
		base := filepath.Base(items.Name(i))
		if !strings.Contains(base, "#") {
			base = strings.TrimSuffix(base, filepath.Ext(base))
		}
		files[i] = "meshes/" + freshName(base, taken) + "." + form
	}
	err := parallel.Ordered(j.ctx, len(files), func(i int) (bool, error) {
		f, err := result.Item(i)
		if err != nil || math.IsNaN(f.Error) {
			return false, err
		}
		it, err := items.Item(i)
		if err == nil {
			it.Mesh, err = result.Model.Remeshed(it, f)
		}
		if err == nil {
			_, err = format.Write(j.out.Path(files[i]), item.List{{Mesh: it.Mesh.Moved(f.OneHanded())}})
		}
		return true, err
	}, func(i int, written bool) error {
		if j.progress("exporting meshes", i+1, len(files)); !written {
			files[i] = ""
		}
		return nil
	})
	if err != nil {
		return err
	}
	j.summary.say("Wrote each surface on the template's mesh in the folder meshes, which meshes.csv lists.")
	return j.out.Write("meshes.csv", func(w io.Writer) error {
		rows := table.NewWriter(w, "name", "file")
		for i, file := range files {
			rows.Row(items.Name(i), file)
		}
		return rows.Flush()
	})
}
