package rows

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sandbox"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
)

func isJSONSource(s *syntax.Source) bool {
	return s != nil && len(s.Args) > 0 && strings.HasPrefix(strings.ToLower(s.TableName), "json")
}

// isJSONKey reports whether e is the key of json_each or json_tree.
func isJSONKey(e *syntax.Expr) bool {
	return e.Kind == syntax.Column && isJSONSource(e.Source) && strings.EqualFold(e.Name, "key")
}

func pathOf(args []*syntax.Expr) string {
	if len(args) == 0 {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(args[0].Value.String(), "$"), ".")
}

// documentBehind follows a path back through other reads and json_each, to the whole document.
func documentBehind(part *syntax.Expr, path string) (*syntax.Expr, string) {
	for {
		switch part = part.Origin(); {
		case strings.HasPrefix(part.Op, "->"), part.Kind == syntax.Call && (part.Name == "json_extract" || part.Name == "jsonb_extract") && len(part.Args) > 1:
			path, part = pathOf(part.Args[1:])+"."+path, part.Args[0]
		case isJSONSource(part.Source):
			path, part = pathOf(part.Source.Args[1:])+listMask+"."+path, part.Source.Args[0]
		case part.Kind == syntax.Cast, part.Kind == syntax.Call && slices.Contains([]string{"coalesce", "ifnull", "json", "jsonb"}, part.Name):
			part = part.Args[0]
		default:
			return part, strings.Join(stepsOf(path), ".")
		}
	}
}

// readPath notes that a document is read at a path.
func (r *hintReader) readPath(part *syntax.Expr, args []*syntax.Expr, suffix string) {
	computed := len(args) > 0 && args[0].Kind != syntax.Literal
	if computed {
		r.markParameters(args[0], func(h *hints) { h.jsonKey = true })
	}
	document, path := documentBehind(part, pathOf(args)+suffix)
	r.mark([]*syntax.Expr{document}, func(h *hints) {
		// The longest path comes first, so that a shorter one does not put a plain value in its way.
		h.document, h.anyKey, h.paths = true, h.anyKey || computed, appendNew(h.paths, path)
		slices.SortStableFunc(h.paths, func(a, b string) int { return len(b) - len(a) })
	})
}

// readLeaves notes what a part of a document is compared with, if side is such a part, its type or its length.
func (r *hintReader) readLeaves(side *syntax.Expr, constants []sandbox.Value) {
	path, asked := "", []any(nil)
	if side.Kind == syntax.Call && (side.Name == "json_type" || side.Name == "json_array_length") && len(side.Args) > 0 {
		for _, v := range constants {
			if asked = append(asked, leavesOfType[v.String()]...); v.IsNumber() {
				asked = append(asked, listsAround(int(v.Int()), func(i int) any { return i + 1 })...)
			}
		}
		path, side = pathOf(side.Args[1:]), side.Args[0]
	}
	document, path := documentBehind(side, path)
	c := r.columnOf(document)
	if c == nil || path == "" || isJSONKey(side) {
		return
	}
	if asked == nil {
		asked = leavesFor(thin(constants))
	}
	if c.hints.asked == nil {
		c.hints.asked = map[string][]any{}
	}
	c.hints.asked[path] = slices.Clip(append(c.hints.asked[path], asked...))
}
