package witnesspage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/evaluate/internal/align"
	"github.com/counterfactual-agent/cf/snapshot/kit/page"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
)

// parameters gives the values in one sentence. A number alone says little, so it comes with the column that it meets.
func parameters(p *page.Page, values value.Parameters, statements ...string) {
	meetings := map[string]align.Meeting{}
	for _, sql := range statements {
		maps.Copy(meetings, align.Meetings(sql, nil))
	}
	byNumber := func(a, b string) int {
		if align.Numbered(a) && align.Numbered(b) {
			return cmp.Or(len(a)-len(b), cmp.Compare(a, b))
		}
		return cmp.Compare(a, b)
	}
	var said []string
	for _, name := range slices.SortedFunc(maps.Keys(values), byNumber) {
		label, text := align.Spell(name), page.Value(values[name].Value).Text
		if column := meetings[name].Column; column != "" && align.Numbered(name) {
			label += " (" + column + ")"
		}
		if list := values[name].List; list != nil {
			elements := make([]string, len(list))
			for i, v := range list {
				elements[i] = page.Value(v).Text
			}
			text = "[" + strings.Join(elements, ", ") + "]"
		}
		said = append(said, label+" = "+text)
	}
	p.Field("Parameters", strings.Join(said, ", "))
}
