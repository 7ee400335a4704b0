package outlines

import "github.com/congeal/congeal/model/internal/core"

func (method) Uses() []core.Option {
	return []core.Option{core.CriterionOption, core.PointsOption, core.LandmarksOption}
}
