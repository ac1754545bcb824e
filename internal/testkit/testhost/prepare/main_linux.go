// Prepare builds the test hosts' base image, and a layer for each list: prepare [PACKAGE,PACKAGE…]…
package main

import (
	"log"
	"os"
	"strings"

	"golang.org/x/sync/errgroup"

	"goplay/internal/testkit/testhost"
)

// atOnce lets one layer download while another unpacks.
const atOnce = 2

func main() {
	log.SetFlags(0)
	if err := testhost.Prepare(nil); err != nil {
		log.Fatal(err)
	}
	var building errgroup.Group
	building.SetLimit(atOnce)
	for _, list := range os.Args[1:] {
		building.Go(func() error { return testhost.Prepare(strings.Split(list, ",")) })
	}
	if err := building.Wait(); err != nil {
		log.Fatal(err)
	}
}
