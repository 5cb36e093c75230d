package align

import "regexp"

// shuffle matches the end of a query that picks some of its rows at random, and gives their number.
var shuffle = regexp.MustCompile(`(?i)\s+order\s+by\s+random\s*\(\s*\)(?:\s+limit\s+(\d+|\?|[:@$]\w+))?[\s;]*$`)

// WithoutShuffle returns the queries from whose rows two versions pick, if both pick as many at random.
// Otherwise it returns them as they are.
func WithoutShuffle(before, after string) (oldSQL, newSQL string) {
	old, now := shuffle.FindStringSubmatch(before), shuffle.FindStringSubmatch(after)
	if old == nil || now == nil || old[1] != now[1] {
		return before, after
	}
	return before[:len(before)-len(old[0])], after[:len(after)-len(now[0])]
}
