package journal

import (
	"slices"
	"strconv"
	"strings"
)

func pathOf(holder, step string) string {
	if holder == "" {
		return step
	}
	return holder + "/" + step
}

func holderOf(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

// place orders steps as the playbook has them. It has a rank for each part of a path.
type place []int

// stepOrder holds the rank of each path among those with the same holder.
type stepOrder map[string]int

// newStepOrder ranks by the outlines, and what is in none of them by when it first came.
func newStepOrder(outlines map[string]*outline, entries []*entry) stepOrder {
	order, counts := stepOrder{}, map[string]int{}
	for holder, o := range outlines {
		for rank, step := range o.Steps {
			order[step.pathIn(holder)] = rank
		}
		counts[holder] = len(o.Steps)
	}
	for _, e := range entries {
		for path := e.Step; path != ""; path = holderOf(path) {
			if _, ranked := order[path]; !ranked {
				order[path] = counts[holderOf(path)]
				counts[holderOf(path)]++
			}
		}
	}
	return order
}

func (o stepOrder) placeOf(path string) place {
	at := place{}
	for ; path != ""; path = holderOf(path) {
		at = append(at, o[path])
	}
	slices.Reverse(at)
	return at
}

func (o stepOrder) isBefore(path, other string) bool {
	return slices.Compare(o.placeOf(path), o.placeOf(other)) < 0
}

// isWrittenFrom reports whether path is start or comes after it, if the items of an include that bring the same tasks
// count as one.
func (o stepOrder) isWrittenFrom(path, start string) bool {
	parts, startParts := strings.Split(path, "/"), strings.Split(start, "/")
	at, startAt := o.placeOf(path), o.placeOf(start)
	for i := range min(len(at), len(startAt)) {
		target, isItem := targetOfItem(parts[i])
		startTarget, _ := targetOfItem(startParts[i])
		switch {
		case isItem && target != startTarget:
			return false
		case !isItem && at[i] != startAt[i]:
			return at[i] > startAt[i]
		}
	}
	return len(at) >= len(startAt)
}

// targetOfItem takes a part of a path, and gives the digest of what it includes.
func targetOfItem(part string) (target string, isItem bool) {
	rest, isItem := strings.CutPrefix(part, "item ")
	_, target, _ = strings.Cut(rest, " ")
	return target, isItem
}

func (s outlinedStep) pathIn(holder string) string { return pathOf(holder, strconv.Itoa(s.ID)) }
