package classify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/congeal/congeal/figure"
	"github.com/congeal/congeal/internal/parallel"
	"github.com/congeal/congeal/item"
)

const (
	// closeCall is the margin below which a label is right only about as often as not.
	closeCall = 0.2
	// leadWeight is the weight in a score of a class's lead, beside 1 for its fit. A plain
	// stranger fits every class fairly well; the lead gives it away.
	leadWeight = 0.5
)

// score is -cost + leadWeight (rival's cost - cost), where the rival is the cheapest other class.
func score(byClass []link, class, first, second int) float64 {
	rival := first
	if class == first {
		rival = second
	}
	return float64(-byClass[class].cost + leadWeight*(byClass[rival].cost-byClass[class].cost))
}

// verdict picks the two cheapest classes.
func (c *Classifier) verdict(byClass []link) Labelled {
	first, second := twoCheapest(byClass)
	l := c.choose(byClass, first, second)
	l.Score = score(byClass, first, first, second)
	for class := 0; c.options.ClassScores && class < len(byClass); class++ {
		l.Scores = append(l.Scores, score(byClass, class, first, second))
	}
	if l.Score < c.threshold {
		l.Status, l.Label, l.RunnerUp = item.NoMatch, "", l.Label
	}
	return l
}

func (c *Classifier) choose(byClass []link, first, second int) Labelled {
	l := Labelled{
		Status: item.OK, Label: c.classes[first], RunnerUp: c.classes[second],
		Margin: float64(byClass[second].cost - byClass[first].cost), Example: int(byClass[first].to),
	}
	if c.comparer.Style.Kind == figure.Photograph {
		l.Status = item.Doubtful
	} else if l.Margin < closeCall {
		l.Status = item.Ambiguous
	}
	return l
}

// calibrate sets the score below which items are rejected, from the scores that examples get from the other examples.
func (c *Classifier) calibrate(ctx context.Context, examples item.Collection) error {
	const fewest, most = 4, 2000
	if c.threshold = math.Inf(-1); c.options.Reject == 0 {
		return nil
	}
	sizes := make([]int, len(c.classes))
	for _, class := range c.classOf {
		sizes[class]++
	}
	var witnesses []int
	for i, class := range c.classOf {
		if sizes[class] > 1 {
			witnesses = append(witnesses, i)
		}
	}
	if len(witnesses) < fewest {
		return fmt.Errorf("to reject items at a known rate, at least %d examples must share their class with another, and %d do", fewest, len(witnesses))
	}
	scores := make([]float64, min(len(witnesses), most))
	err := parallel.For(ctx, len(scores), func(k int) error {
		i := witnesses[k*len(witnesses)/len(scores)]
		it, err := examples.Item(i)
		if err == nil {
			scores[k] = c.verdict(c.compare(query{it, c.shapes[i]}, i)).Score
		}
		return err
	})
	c.threshold = lowerBound(scores, c.options.Reject)
	return err
}

// lowerBound returns the value that one more draw falls below with at most a given probability. Of n exchangeable
// values, the k-th lowest is undercut with probability k/(n+1), whatever their distribution (Vovk, Gammerman
// and Shafer, 2005). With too few for that, it is the prediction bound of a normal distribution, if that is lower than them all.
func lowerBound(values []float64, probability float64) float64 {
	slices.Sort(values)
	n := float64(len(values))
	if k := int(probability * (n + 1)); k > 0 {
		return values[k-1]
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return min(values[0], mean+distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(probability)*deviation*math.Sqrt(1+1/n))
}
