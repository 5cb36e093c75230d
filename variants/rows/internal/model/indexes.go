package model

import (
	"cmp"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

// documentIndexes returns, for each table, the queries that compute what its indexes on documents do.
// Such an index refuses a malformed document, even if it is no key.
func documentIndexes(conn *sandbox.Conn, s *schema.Schema) map[*schema.Table][]string {
	result, err := conn.Query("SELECT sql FROM sqlite_schema WHERE type = 'index' AND (sql LIKE '%json%' OR instr(sql, '->'))")
	if err != nil {
		return nil // The rows that they refuse show that later.
	}
	queries := map[*schema.Table][]string{}
	for _, row := range result.Rows {
		sql := row.Values()[0].String()
		index, ok := syntax.Define(sql)
		if !ok {
			continue
		}
		head := sql[:strings.LastIndex(sql, index.Where)]
		terms := head[strings.Index(head, "(")+1 : strings.LastIndex(head, ")")]
		t := s.Table(index.Table)
		queries[t] = append(queries[t], "SELECT 1 FROM "+schema.Quote(index.Table)+" WHERE "+cmp.Or(index.Where, "1")+" ORDER BY "+terms)
	}
	return queries
}
