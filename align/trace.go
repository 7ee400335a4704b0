package align

import (
	"fmt"
	"os"
)

var tracing = os.Getenv("TRACE") != ""

func trace(format string, args ...any) {
	if tracing {
		fmt.Fprintf(os.Stderr, format+"\n", args...)
	}
}

func (s *survey) dump(what string) {
	if !tracing {
		return
	}
	trace("%s: scout %d matched %d %+v structured %.2f noise %.2g pattern %.2g", what, s.canvas.Scout, len(s.matched()), s.options, s.structuredMismatch(), s.noise, s.pattern)
	for _, m := range s.samples {
		if os.Getenv("TRACE") == "2" {
			mo := s.canvas.Motion(m.Pose, m.Home)
			r := s.canvas.Radius()
			trace("  %3d ok %v riv %v sc %.2f cl %.2f ev %.0f n %.0f shift %.2f %.2f turn %.2f det %.2f prec %.2f est %.2f", m.index, m.ok, m.Rivalled, m.Score, m.Clarity, m.Evidence, m.Samples, mo.Shift[0]*r, mo.Shift[1]*r, mo.Angle(), mo.Det(), m.precision, m.estimates)
		}
	}
}
