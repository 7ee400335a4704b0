// Command congeal aligns a collection of images, point sets or meshes jointly,
// and learns how they vary.
package main

import (
	"os"

	"github.com/congeal/congeal/cmd/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
