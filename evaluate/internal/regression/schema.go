package regression

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// definitions returns those of the named tables and views, with their triggers and unique indexes,
// and of whatever those name in turn. The rest may need an extension that the shell lacks.
func definitions(s *schema.Schema, names []string) []string {
	owned := map[*schema.Table][]int{}
	for i, sql := range s.Definitions {
		words, _ := syntax.Words(sql)
		if k := slices.IndexFunc(s.Tables, func(t *schema.Table) bool { return t.SQL == sql }); k >= 0 {
			owned[s.Tables[k]] = append(owned[s.Tables[k]], i)
		} else if on := slices.Index(words, "on"); on > 1 && on+1 < len(words) && words[1] != "index" {
			owned[s.Table(words[on+1])] = append(owned[s.Table(words[on+1])], i)
		}
	}
	var kept []int
	for ; len(names) > 0; names = names[1:] {
		t := s.Table(names[0])
		if t == nil {
			continue
		}
		for _, i := range owned[t] {
			words, texts := syntax.Words(s.Definitions[i])
			for _, text := range texts { // As in content='note' of a full-text table.
				words = append(words, text.String())
			}
			kept, names = append(kept, i), append(names, words...)
		}
		delete(owned, t)
	}
	slices.Sort(kept)
	needed := make([]string, len(kept))
	for k, i := range kept {
		needed[k] = s.Definitions[i]
	}
	return needed
}
