package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// choiceFlag adds a flag that takes one of a few words, in any letter case.
// What *value holds is the default.
func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, help string, allowed ...T) {
	c := choice[T]{value: value}
	for _, word := range allowed {
		c.allowed = append(c.allowed, string(word))
	}
	cmd.Flags().Var(c, name, help)
	// This fails only for an unknown flag, and the flag was just added.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp))
}

type choice[T ~string] struct {
	value   *T
	allowed []string
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return strings.Join(c.allowed, "|") }

func (c choice[T]) Set(text string) error {
	for _, word := range c.allowed {
		if strings.EqualFold(word, text) {
			*c.value = T(word)
			return nil
		}
	}
	return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
}
