// Package report writes the result of a fit, projection, alignment, classification
// or track as one HTML file that works offline.
//
// Every page opens with what to know or check, and ends with a plot and a table of
// all items. Pictures are made of a bounded number of items, the worst and an even
// sample of the rest, which are read from the collection one at a time. So a page
// costs a few hundred bytes an item, however large the items are.
package report

import (
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"

	"github.com/congeal/congeal/model"
)

// Options are the settings that all pages share. The zero value works.
type Options struct {
	// Groups become columns of the table, and the first colours the plot.
	Groups []Group
	// Notes are lines about the run, printed at the foot of the page.
	Notes []string
	// Quality saves [Fit] from measuring a model of surfaces or outlines, if the caller has done so.
	Quality *model.Quality
	// Comparisons are shown by [Fit] and [Project], each under the name of its group.
	Comparisons map[string]*model.Comparison
}

// A Group is something known about each item, such as its genus or treatment.
type Group struct {
	Name   string
	Values []string // one for each item, in order; "" where it is not known
}

//go:embed assets/page.html assets/page.css assets/*.js
var assets embed.FS

// scripts are joined in this order into one module.
var scripts = []string{
	"core", "names", "filter", "focus", "solid", "figure", "views", "marks", "plot", "modes", "film", "gallery", "table", "explorer", "confusion",
	"lens", "compare", "svg", "png", "main", "tools",
}

// write renders the page. The template escapes all that came from the user.
func (p *page) write(w io.Writer) error {
	layout, err := template.ParseFS(assets, "assets/page.html")
	if err != nil {
		return err
	}
	style, err := fs.ReadFile(assets, "assets/page.css")
	if err != nil {
		return err
	}
	var script strings.Builder
	for _, name := range scripts {
		source, err := fs.ReadFile(assets, "assets/"+name+".js")
		if err != nil {
			return err
		}
		fmt.Fprintf(&script, "\n%s", source)
	}
	// Escaped for HTML, no text in the data can end its script element.
	data, err := json.Marshal(p, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return layout.Execute(w, map[string]any{"Page": p, "Data": template.JS(data), "Style": template.CSS(style), "Script": template.JS(script.String())})
}
