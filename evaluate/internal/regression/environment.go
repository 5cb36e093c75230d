package regression

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// pins writes a witness's clock and zone into SQL, so that the test holds on any day and machine.
type pins struct {
	// now is zero if the witness does not depend on the clock.
	now time.Time
	// shift takes the place of 'localtime' where that is exact: in a zone with one offset, and with no 'utc' about.
	shift string
	// zone is set where it is not. The shell must then be started in that zone.
	zone *time.Location
}

func pinsFor(e value.Environment, texts []string) pins {
	p := pins{now: e.Now}
	zone, err := sandbox.LoadZone(e.TimeZone)
	if err != nil {
		return p // The witness has none.
	}
	saysUTC := func(sql string) bool {
		return slices.ContainsFunc(syntax.Code(sql), func(t syntax.Token) bool { return isText(t, "utc") })
	}
	offset := offsetIn(zone, probeDays[0])
	if slices.ContainsFunc(texts, saysUTC) || strings.Contains(e.TimeZone, "/") || offset != offsetIn(zone, probeDays[1]) {
		p.zone = zone
	} else {
		p.shift = fmt.Sprintf("'%+d minutes'", offset/time.Minute)
	}
	return p
}

// probeDays are in winter and in summer.
var probeDays = []time.Time{time.Date(2024, 1, 15, 12, 0, 0, 0, time.UTC), time.Date(2024, 7, 15, 12, 0, 0, 0, time.UTC)}

func offsetIn(zone *time.Location, t time.Time) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

func isText(t syntax.Token, text string) bool {
	return strings.EqualFold(t.Text, "'"+text+"'") || strings.EqualFold(t.Text, `"`+text+`"`)
}

// shell returns the command that runs the script.
func (p pins) shell() string {
	if p.zone == nil {
		return "sqlite3"
	}
	return "TZ='" + strings.ReplaceAll(p.zone.String(), "'", `'\''`) + "' sqlite3"
}

// requireZone stops a script that was started in another zone, where it could pass or fail for no good reason.
func (p pins) requireZone(s *script) {
	if p.zone == nil {
		return
	}
	s.line(`CREATE TEMP TABLE cf_zone (fits CONSTRAINT "set TZ as the first line says" CHECK (fits));`)
	for _, day := range probeDays {
		s.line("INSERT INTO cf_zone VALUES (datetime('%s', 'localtime') = '%s');",
			day.Format(time.DateTime), day.In(p.zone).Format(time.DateTime))
	}
	s.line("")
}

var clockWords = map[string]string{"current_timestamp": time.DateTime, "current_date": time.DateOnly, "current_time": time.TimeOnly}

// apply returns SQL with the pinned clock and zone in the place of the machine's.
func (p pins) apply(sql string) string {
	var edits []syntax.Edit
	var calls []string // The word before each open parenthesis.
	moment := "'" + p.now.Format("2006-01-02 15:04:05.999") + "'"
	if p.zone != nil {
		moment = "'" + p.now.Format("2006-01-02 15:04:05.999Z") + "'" // Like 'now', this is known to be in UTC.
	}
	pinClock := func(edit syntax.Edit) {
		if !p.now.IsZero() {
			edits = append(edits, edit)
		}
	}
	tokens := syntax.Code(sql)
	for i, t := range tokens {
		call := ""
		if len(calls) > 0 && function.Lookup(calls[len(calls)-1], 0).Is(function.Clock) {
			call = calls[len(calls)-1]
		}
		inCall := slices.ContainsFunc(calls, func(name string) bool { return function.Lookup(name, 0).Is(function.Clock) })
		switch {
		case clockWords[t.Text] != "":
			pinClock(t.Replace("'" + p.now.Format(clockWords[t.Text]) + "'"))
		case inCall && isText(t, "now"):
			pinClock(t.Replace(moment))
		case inCall && isText(t, "localtime") && p.shift != "":
			edits = append(edits, t.Replace(p.shift))
		case call != "" && strings.HasPrefix(t.Text, "'subsec") && tokens[i-1].Text == "(":
			pinClock(syntax.Insert(t.Pos, moment+", "))
		case t.Text == "(" && i > 0:
			calls = append(calls, tokens[i-1].Text)
		case t.Text == ")" && len(calls) > 0:
			if call != "" && tokens[i-1].Text == "(" {
				pinClock(syntax.Insert(t.Pos, moment))
			} else if call == "strftime" && tokens[i-2].Text == "(" {
				pinClock(syntax.Insert(t.Pos, ", "+moment))
			}
			calls = calls[:len(calls)-1]
		}
	}
	return syntax.Apply(sql, edits...)
}
