package study

import (
	"slices"
	"strings"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts/function"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/snapshot/sql/value"
	"github.com/counterfactual-agent/cf/variants/rows/domain"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
)

func isArrow(e *syntax.Expr) bool { return e.Kind == syntax.Binary && strings.HasPrefix(e.Op, "->") }

// isJSONKey reports whether e is the key of json_each or json_tree.
func isJSONKey(e *syntax.Expr) bool {
	return e.Kind == syntax.Column && model.IsJSONSource(e.Source) && strings.EqualFold(e.Name, "key")
}

// pathOf returns the path that an argument, which may be nil, names. After an arrow, a number is a position.
func pathOf(e *syntax.Expr) string {
	switch {
	case e == nil:
		return ""
	case e.Value.Kind() == value.KindInteger:
		return "[" + e.Value.String() + "]"
	}
	return strings.TrimPrefix(strings.TrimPrefix(e.Value.String(), "$"), ".")
}

// documentBehind follows a path back through other reads and json_each, to the whole document.
func documentBehind(part *syntax.Expr, path string) (*syntax.Expr, string) {
	for {
		part = part.Origin()
		f := part.Function()
		readsDocument := f.Arg(0) == function.JSON && len(part.Args) > 0
		switch {
		case isArrow(part), readsDocument && f.Result == function.Any && len(part.Args) > 1:
			path = pathOf(part.Args[1]) + "." + path
			part = part.Args[0]
		case model.IsJSONSource(part.Source):
			path = pathOf(argument(part.Source.Args, 1)) + domain.AnyElement + "." + path
			part = part.Source.Args[0]
		case part.Kind == syntax.Cast, f.Is(function.Defaults), readsDocument && (f.Result == function.JSON || f.Result == function.JSONB):
			part = part.Args[0]
		default:
			return part, strings.Join(domain.Steps(path), ".")
		}
	}
}

// readDocument notes the paths at which a call reads or changes one of its arguments.
func (s *Study) readDocument(call, document *syntax.Expr) {
	f, suffix := call.Function(), ""
	if f.Is(function.Measures) && len(call.Args) == 1 {
		suffix = domain.AnyElement
	}
	if f.Result == function.JSONB {
		s.use(document, domain.As(function.JSONB))
	}
	var paths []*syntax.Expr
	for i, arg := range call.Args {
		if f.Arg(i) == function.Path {
			paths = append(paths, arg)
		}
	}
	if len(paths) == 0 {
		paths = append(paths, nil)
	}
	for _, path := range paths {
		s.readPath(document, path, suffix)
	}
}

// readPath notes that a document is read at a path, which may be nil.
func (s *Study) readPath(part, path *syntax.Expr, suffix string) {
	computed := path != nil && path.Kind != syntax.Literal
	if computed {
		s.useParameters(path, domain.As(function.Path))
	}
	document, whole := documentBehind(part, pathOf(path)+suffix)
	c := s.model.ColumnOf(document)
	if c == nil {
		return
	}
	c.Hints.Uses |= domain.As(function.JSON)
	c.Hints.AddPath(whole)
	if computed {
		c.Hints.AddPath(domain.AnyKey)
	}
}

// readMembers notes what a member of a document is compared with, if side is such a member, its type or its length.
func (s *Study) readMembers(side *syntax.Expr, constants []value.Value) {
	f := side.Function()
	describes := f.Arg(0) == function.JSON && f.Arg(1) == function.Path && f.Is(function.Measures|function.Classifies) && len(side.Args) > 0
	path := ""
	var asked []any
	if describes {
		for _, v := range constants {
			asked = append(asked, domain.MembersLike(v)...)
		}
		path = pathOf(argument(side.Args, 1))
		side = side.Args[0]
	}
	document, path := documentBehind(side, path)
	c := s.model.ColumnOf(document)
	if c == nil || path == "" || isJSONKey(side) {
		return
	}
	if asked == nil {
		asked = domain.MembersAround(lists.Thin(constants))
	}
	if c.Hints.Members == nil {
		c.Hints.Members = map[string][]any{}
	}
	c.Hints.Members[path] = slices.Concat(c.Hints.Members[path], asked)
}
