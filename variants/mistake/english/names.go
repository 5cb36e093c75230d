// Package english puts pieces of a statement into English for someone who reads no SQL.
//
// It has no dictionary. A name that is not plainly a noun is given one, as in a "has pet" record
// or the "killed" value, so that a sentence is sound whatever the schema calls things.
package english

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/verb"
)

const maxRunes = 60

var (
	wordStart    = regexp.MustCompile(`(\p{Ll}|\d)(\p{Lu})`)
	acronymEnd   = regexp.MustCompile(`(\p{Lu})(\p{Lu}\p{Ll}{2})`)
	technicalTag = regexp.MustCompile(`^(tbl|tb|t|v|vw|dim|fact|fct|stg|ref) (\pL{3})`)
)

// Name spells an identifier as words: OrderItems and order_items both give "order items".
func Name(name string) string {
	name = acronymEnd.ReplaceAllString(wordStart.ReplaceAllString(name, "$1 $2"), "$1 $2")
	separates := func(r rune) bool { return r == '_' || r == '"' || unicode.IsSpace(r) || !unicode.IsPrint(r) }
	return clip(strings.Join(strings.FieldsFunc(strings.ToLower(name), separates), " "))
}

func clip(text string) string {
	if runes := []rune(text); len(runes) > maxRunes {
		return string(runes[:maxRunes]) + "…"
	}
	return text
}

// Noun names a kind of thing.
type Noun struct{ One, Many string }

var row = Noun{"row", "rows"}

// A names one such thing, with its article.
func (n Noun) A() string { return A(n.One) }

var vowelSound = regexp.MustCompile(`^"?([aeio8]|u[^nstr]|un[^i]|ur[^il]|hour|hon)`)
var consonantSound = regexp.MustCompile(`^"?(eu|one\b|uid|uuid)`)

// A puts "a" or "an" before a noun.
func A(noun string) string {
	if vowelSound.MatchString(noun) && !consonantSound.MatchString(noun) {
		return "an " + noun
	}
	return "a " + noun
}

var (
	plainWords = regexp.MustCompile(`^([a-z]+ )*[a-z]{3,}$`)
	// clauseWords make a name a piece of a sentence.
	clauseWords = regexp.MustCompile(`(^| )(has|have|is|are|was|can|does|in|on|of|to|by|for|with|from|at|per|and|not)( |$)`)
	// uncounted are endings of names that take no "a".
	uncounted = regexp.MustCompile(`(data|info|information|meta|news|staff|stock|equipment|feedback|history|inventory|media|personnel|` +
		`weather|traffic|progress|ics|stats|details|series|species|ing|\b(cast|paid|sold|sent|active|current|daily|monthly|new|old|open))$`)
	participle = regexp.MustCompile(`\w[^e]ed$|\b(paid|sold|sent|seen|read|left|done|due|born|won|lost|built)$`)
	// nounEnding marks the last of several words as a noun, where "course arrange" could be anything.
	nounEnding = regexp.MustCompile(`(er|or|ee|ist|ant|ent|ion|ity|ory|ance|ence|item|line|type|code|account|address|entry|program|name|tag|role|group)$`)
)

// endings pairs the ending of a plural with that of its singular. The first that fits decides.
var endings = []Noun{
	{"person", "people"}, {"child", "children"}, {"woman", "women"}, {"index", "indices"}, {"analysis", "analyses"}, {"quiz", "quizzes"},
	{"movie", "movies"}, {"cookie", "cookies"}, {"cache", "caches"}, {"hero", "heroes"}, {"shelf", "shelves"}, {"alias", "aliases"},
	{"status", "statuses"}, {"campus", "campuses"}, {"bonus", "bonuses"}, {"bus", "buses"}, {"menu", "menus"}, {"sku", "skus"},
	{"ay", "ays"}, {"ey", "eys"}, {"oy", "oys"}, {"uy", "uys"}, {"y", "ies"},
	{"ss", "sses"}, {"sh", "shes"}, {"ch", "ches"}, {"x", "xes"},
}

// inflect returns both numbers of a noun that is given in either.
func inflect(name string) (n Noun, wasPlural bool) {
	for _, ending := range endings {
		if stem, found := strings.CutSuffix(name, ending.Many); found {
			return Noun{stem + ending.One, name}, true
		}
		if stem, found := strings.CutSuffix(name, ending.One); found {
			return Noun{name, stem + ending.Many}, false
		}
	}
	if strings.HasSuffix(name, "us") || strings.HasSuffix(name, "is") {
		return Noun{name, name + " records"}, false
	}
	if stem, found := strings.CutSuffix(name, "s"); found {
		return Noun{stem, name}, true
	}
	return Noun{name, name + "s"}, false
}

// Table names the rows of a table: "customer" and "customers".
func Table(table string) Noun {
	name := technicalTag.ReplaceAllString(Name(table), "$2")
	records := func(kind string) Noun { return Noun{kind + " record", kind + " records"} }
	switch {
	case name == "":
		return row
	case !plainWords.MatchString(name) || clauseWords.MatchString(name):
		return records(`"` + name + `"`)
	case slices.Contains([]string{"booking", "building", "listing", "meeting", "posting", "rating", "ranking", "reading", "setting"}, name):
	case uncounted.MatchString(name) || participle.MatchString(name):
		return records(name)
	}
	noun, wasPlural := inflect(name)
	if !wasPlural && strings.Contains(name, " ") && !nounEnding.MatchString(name) {
		return records(name)
	}
	return noun
}

var (
	flagName   = regexp.MustCompile(`^(is|has|have|can|was|does|should) `)
	eventTime  = regexp.MustCompile(`^(.+) (at|on)$`)
	openEnding = regexp.MustCompile(`(^| )(by|to|from|for|of|in|with|active|hidden|visible|public|private)$`)
)

// Column names what a column or a parameter holds: created_at gives "created time".
func Column(column string) string {
	name := Name(column)
	event := eventTime.FindStringSubmatch(name)
	switch {
	case flagName.MatchString(name):
		return `"` + name + `" flag`
	case event != nil && event[2] == "at":
		return event[1] + " time"
	case event != nil:
		return event[1] + " date"
	case len(name) < 2, openEnding.MatchString(name), participle.MatchString(name) && !strings.Contains(name, " "):
		return `"` + name + `" value`
	}
	return name
}

// Stored is Column for a column of a table, whose type may tell that "placed" is a time.
// A text that is called as its table is, such as cities.city, is the row's name.
func Stored(c *schema.Column) string {
	if c.Affinity == schema.Text && c.Table.Column("name") == nil && Name(c.Name) == Table(c.Table.Name).One {
		return "name"
	}
	if name := Name(c.Name); participle.MatchString(name) && !strings.Contains(name, " ") && facts.NamedLikeTime(c.Name, c) {
		return name + " time"
	}
	return Column(c.Name)
}

const maxListed = 5

// Series joins parts as in "a, b and c". Of a long list it gives the start.
func Series(parts []string, conjunction string) string {
	if len(parts) > maxListed {
		parts = append(slices.Clone(parts[:maxListed-1]), "others")
	}
	return verb.Series(parts, conjunction)
}
