package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/congeal/congeal/rounds"
)

// Command returns a new copy of one of congeal's commands, for another binary to offer.
func Command(name string) *cobra.Command {
	return commands[slices.IndexFunc(commands, func(build func() *cobra.Command) bool { return build().Name() == name })]()
}

// An EngineMaker returns the engine for a job. Its key differs whenever the job's result might.
type EngineMaker func(key string) rounds.Engine

type engineMakerKey struct{}

// WithEngine returns a context under which commands run their rounds elsewhere than on this machine.
func WithEngine(ctx context.Context, maker EngineMaker) context.Context {
	return context.WithValue(ctx, engineMakerKey{}, maker)
}

// adoptEngine takes the engine that the job's context offers, if any.
func (j *job) adoptEngine() {
	if maker, ok := j.ctx.Value(engineMakerKey{}).(EngineMaker); ok {
		// Jobs that differ only in their output must not clear away each other's run.
		target, _ := filepath.Abs(j.target) // without it, the rest must do
		j.engine = maker(fmt.Sprintf("%x", sha256.Sum256([]byte(j.checkpointKey()+target))))
	}
}

// Failed marks an error as a failure of the work, for exit status 1.
func Failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}
