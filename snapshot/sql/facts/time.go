package facts

import (
	"regexp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
)

var (
	dateName = regexp.MustCompile(`date|birthday|timestamp|_at$|^dob$`)
	timeName = regexp.MustCompile(`time|epoch|created|modified|updated|(^|_)ts$|_on$|^day$`)
	// createdBy matches the names of who did something, which timeName would take for when.
	createdBy = regexp.MustCompile(`(created|modified|updated)_?(by|user)`)
	// notDates removes the words that have "date" in them by chance.
	notDates = strings.NewReplacer("update", "", "candidate", "", "validate", "", "mandate", "")
)

// NamedLikeDate reports whether a name, or the type of a column that may be nil, says that it holds a date or a time.
func NamedLikeDate(name string, c *schema.Column) bool {
	if c != nil {
		declared := schema.Fold(c.Type)
		if strings.Contains(declared, "date") || strings.Contains(declared, "time") {
			return true
		}
	}
	return dateName.MatchString(notDates.Replace(schema.Fold(name)))
}

// NamedLikeTime is NamedLikeDate with weaker evidence too: names such as start_time, paid_on and created.
func NamedLikeTime(name string, c *schema.Column) bool {
	name = schema.Fold(name)
	return NamedLikeDate(name, c) || timeName.MatchString(name) && !createdBy.MatchString(name)
}
