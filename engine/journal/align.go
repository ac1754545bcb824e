package journal

import "slices"

// align gives each of steps the ID of the one in old that it still is, or was edited from, and else a new ID.
// from has that one's position in old, or -1.
func align(old *outline, steps []outlinedStep) (aligned *outline, from []int) {
	m := matching{old: old.Steps, steps: steps, from: slices.Repeat([]int{-1}, len(steps)), taken: make([]bool, len(old.Steps))}
	for i := 0; i < min(len(steps), len(old.Steps)) && steps[i].Digest == old.Steps[i].Digest; i++ {
		m.pair(i, i)
	}
	m.pairBy(func(s outlinedStep) string { return s.Digest })
	m.pairBy(func(s outlinedStep) string { return s.Name })
	m.pairBy(func(s outlinedStep) string { return s.Start })
	m.pairGaps()

	aligned = &outline{Of: old.Of, Steps: slices.Clone(steps), NextID: old.NextID}
	for i, position := range m.from {
		if position >= 0 {
			aligned.Steps[i].ID = old.Steps[position].ID
		} else {
			aligned.Steps[i].ID = aligned.NextID
			aligned.NextID++
		}
	}
	return aligned, m.from
}

// matching pairs the steps as they are with those as they were.
type matching struct {
	old, steps []outlinedStep
	from       []int
	taken      []bool
}

func (m *matching) pair(step, old int) { m.from[step], m.taken[old] = old, true }

// pairBy pairs the steps that have the same key, in their order.
func (m *matching) pairBy(key func(outlinedStep) string) {
	free := map[string][]int{}
	for i, step := range m.old {
		if !m.taken[i] && key(step) != "" {
			free[key(step)] = append(free[key(step)], i)
		}
	}
	for i, step := range m.steps {
		if candidates := free[key(step)]; m.from[i] < 0 && len(candidates) > 0 {
			m.pair(i, candidates[0])
			free[key(step)] = candidates[1:]
		}
	}
}

// pairGaps takes what stands where other steps stood for an edit of those.
func (m *matching) pairGaps() {
	for start := 0; start < len(m.steps); start++ {
		if m.from[start] >= 0 {
			continue
		}
		oldStart := 0
		if start > 0 {
			oldStart = m.from[start-1] + 1
		}
		end, oldEnd := start, oldStart
		for end < len(m.steps) && m.from[end] < 0 {
			end++
		}
		for oldEnd < len(m.old) && !m.taken[oldEnd] {
			oldEnd++
		}
		m.pairGap(start, end, oldStart, oldEnd)
		start = end
	}
}

// pairGap goes by position if as many steps stand there as before, and else by module. It starts from the end, since
// a task that mends another goes before it.
func (m *matching) pairGap(start, end, oldStart, oldEnd int) {
	sameCount := end-start == oldEnd-oldStart
	for old := oldEnd - 1; old >= oldStart; old-- {
		for step := end - 1; step >= start; step-- {
			if sameCount || m.steps[step].Action == m.old[old].Action {
				m.pair(step, old)
				end = step
				break
			}
		}
	}
}
