package mistake

import "strings"

var wrongSetOperatorEntry = entry{generic: true, rewrite: wrongSetOperator, Info: Info{
	Name:    "wrong_set_operator",
	Summary: "Results are combined by another set operation, such as UNION for INTERSECT.",
	Title:   "Either is UNION, both is INTERSECT, but not is EXCEPT",
	Rule: "When combining two results, check whether a row must be in either, in both, or in the first only. Use UNION, " +
		"INTERSECT or EXCEPT to match.",
}}

var combinations = map[string]string{"UNION": "in either", "UNION ALL": "in either", "INTERSECT": "in both", "EXCEPT": "only in the first"}

func wrongSetOperator(p *pass) {
	const question = "One list has %s, and another %s. Should the answer hold what is %s, rather than what is %s?"
	for s := range p.selects() {
		for i, op := range s.Ops {
			for _, name := range []string{"UNION", "INTERSECT", "EXCEPT"} {
				if !strings.HasPrefix(op.Op, name) {
					p.offer(op.Replace(name)).ifYes(question,
						aside{listing{s.Blocks[i]}}, aside{listing{s.Blocks[i+1]}}, combinations[name], aside{combinations[op.Op]})
				}
			}
		}
	}
}
