package verb

import "strings"

// Clip cuts a text for a reply to a number of characters, the last of which is then an ellipsis.
func Clip(text string, characters int) string {
	if all := []rune(text); len(all) > characters {
		return string(all[:characters-1]) + "…"
	}
	return text
}

// Series joins words as a sentence does: "a, b and c".
func Series(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
