package diag

import (
	"fmt"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns "Did you mean 'x'?" for the candidate nearest to name, or "" when none is near.
func Suggest(name string, candidates []string) string {
	best, limit := "", min(3, max(2, utf8.RuneCountInString(name)/3))+1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(name, candidate)
		if distance > 0 && distance < len(name) && (distance < limit || distance == limit && candidate < best) {
			best, limit = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("Did you mean '%s'?", best)
}

// SuggestFile is Suggest among the files beside a missing one.
func SuggestFile(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // no folder, no suggestion
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return Suggest(filepath.Base(path), names)
}
