package cli

import (
	"fmt"
	"strings"

	"github.com/congeal/congeal/align"
	"github.com/congeal/congeal/item"
)

// unplaced says, for each status of align but ok, what became of such items and what to do about them.
var unplaced = []struct {
	status item.Status
	text   string
}{
	{item.Ambiguous, "Moved by their best guess, as ambiguous: %s. Other poses fit them about as well, so look at them before use; a simpler --transform may settle them."},
	{item.NoMatch, "Left in place as no-match: %s. They may show something else, or too little of the scene."},
	{item.Blank, "Left in place as blank: %s."},
	{item.Unreadable, "Left in place as unreadable: %s."},
}

func summariseAlignment(j *job, items item.Collection, result *align.Result) {
	named := map[item.Status][]string{}
	for i, p := range result.Items {
		named[p.Status] = append(named[p.Status], items.Name(i))
	}
	what := "images"
	if result.Frame.D > 0 {
		what = "volumes in three dimensions"
	}
	j.summary.say("Aligned %d of %d %s by %s transforms. %s", len(named[item.OK]), items.Len(), what, result.Family, result.FamilyReason)
	counts := map[item.Status]int{item.OK: len(named[item.OK])}
	for _, kind := range unplaced {
		if names := named[kind.status]; len(names) > 0 {
			list := strings.Join(names[:min(len(names), 3)], ", ")
			if counts[kind.status] = len(names); len(names) > 3 {
				list += fmt.Sprintf(" and %d more", len(names)-3)
			}
			j.summary.say(kind.text, list)
		}
	}
	if result.Camera != nil {
		j.summary.say("Fixed to the camera, and left out of the fit: %s.", result.Camera)
		j.summary.set("camera", map[string]any{"hidden": result.Camera.Hidden, "pattern": result.Camera.Pattern != nil, "stripes": result.Camera.Stripes})
	}
	if result.LineOffset != 0 {
		j.summary.say("Odd lines were offset from even ones by %.2f px, as in a scan that runs both ways. That was corrected.", result.LineOffset)
		j.summary.set("line_offset", result.LineOffset)
	}
	if result.FocusDrift >= 0.1 {
		j.summary.say("The slices were moved only in their plane, and their focus drifts by about %.2g slices along Z.", result.FocusDrift)
		j.summary.set("focus_drift", result.FocusDrift)
	}
	if result.Periods > 1 {
		j.summary.say("The scene changes, so %d periods were aligned apart and then linked.", result.Periods)
	}
	if result.Warping != nil {
		summariseWarps(j, result.Warping)
	} else if motion := result.LocalMotion(); motion >= align.NoticeableMotion && !result.Varied {
		j.summary.say("Parts of the scene still move by themselves, by about %.2g px. --warp would take that out, and so change shapes.", motion)
	}
	if result.Stop == align.RoundLimit {
		j.summary.say("The images were still moving a little after %d rounds, which is the limit.", result.Rounds)
	}
	for key, value := range map[string]any{
		"items": items.Len(), "statuses": counts, "transform": result.Family, "transform_reason": result.FamilyReason, "local_motion": result.LocalMotion(),
		"objective": result.Objective, "history": result.History, "rounds": result.Rounds, "stop": result.Stop, "periods": result.Periods,
	} {
		j.summary.set(key, value)
	}
}

func summariseWarps(j *job, w *align.Warping) {
	j.summary.set("warp", map[string]any{"bending": w.Bending, "local_correlation": w.LocalCorrelation, "knot_spacing": w.Spacing})
	switch {
	case w.Bending == 0:
		j.summary.say("Nothing bends by more than noise would explain, so no warps were added.")
	case w.LocalCorrelation:
		j.summary.say("Added warps of about %.2g px. The images differ by more than noise, so they were compared by local correlation.", w.Bending)
	default:
		j.summary.say("Added warps of about %.2g px.", w.Bending)
	}
}
