package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// A run makes much short-lived garbage and usually keeps little, so collecting seldom is cheap in memory. One that keeps
// much, such as a command's long output, must not hold three times as much again.
const (
	mostGarbagePercent, leastGarbagePercent = 300, 50
	garbageAllowance                        = 96 << 20
)

// paceCollections sets how much garbage may pile up, and revises that after each collection.
func paceCollections(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new([64]byte), func(struct{}) { paceCollections(garbagePercent()) }, struct{}{})
}

func garbagePercent() int {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * garbageAllowance / max(live[0].Value.Uint64(), 1)
	return int(min(max(percent, leastGarbagePercent), mostGarbagePercent))
}
