// Command congeal-cluster runs congeal's fit and align on many machines, through Temporal.
package main

import (
	"os"

	"github.com/congeal/congeal/cmd/internal/clustercli"
)

func main() { os.Exit(clustercli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
