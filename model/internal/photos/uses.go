package photos

import "github.com/congeal/congeal/model/internal/core"

func (method) Uses() []core.Option {
	return []core.Option{core.CriterionOption, core.PointsOption, core.LandmarksOption, core.RegionOption, core.SizeOption}
}

func (method) TakesMasks(m *core.Model) bool { return m.Canvas.Alpha }
