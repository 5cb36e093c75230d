package mcpd

// A model reads the descriptions and input schemas on every turn, so together they stay under
// 10 KB. The doc tags of the requests are written for --help. These take their place, unless a
// tool has wording of its own.
var wording = map[string]string{
	"task_id":       "From register_task.",
	"lesson_id":     "From propose_lesson.",
	"database_path": "A SQLite file, .sql schema or migrations folder in the data root.",
	"reference_sql": "A trusted statement.",
	"tags":          "Topics.",
	"partition":     "holdout checks a fix, once.",
	"ordered":       "Default: if the reference sorts.",
	"comparison":    "set ignores duplicates.",
	"tolerance":     "Relative, for reals.",
	"generate":      "Search for witnesses.",
	"seed":          "For the search.",
	"writes":        "Allow writes, run on a copy.",
	"strict":        "A weak pass is inconclusive.",
	"now":           "Pins the clock.",
	"time_zone":     "Pins TZ.",
	"foreign_keys":  "Pins enforcement.",
	"prove":         "Try for a proof.",
}
