package source

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// goRunners are the methods of a prepared statement that take its values, each also with Context after it.
var goRunners = []string{"Exec", "Query", "QueryRow"}

// calls returns the values that each call sends with a statement, in order. For a constant whose own
// file has no such call, and whose parameters could change places, it looks in the rest of the package.
func (g *goFile) calls(value ast.Expr, sql string) [][]string {
	name := nameOf(g.scope, value)
	all := callsWith(g.scope, value, name)
	if len(all) == 0 && g.locals == nil && name != "" && strings.Count(sql, "?") > 1 {
		for _, other := range g.others() {
			all = append(all, callsWith(other, value, name)...)
		}
	}
	return all
}

// callsWith reads those under a node. A string is given to the call, or to the preparing of its statement, by itself or under a name.
func callsWith(scope ast.Node, value ast.Expr, name string) (all [][]string) {
	isString := func(e ast.Expr) bool { return e == value || isIdent(e, name) }
	for _, call := range callsUnder(scope, value, name) {
		place := slices.IndexFunc(call.Args, isString)
		switch {
		case place < 0:
		case place < len(call.Args)-1:
			all = append(all, sourcesFrom(call, place+1))
		default:
			all = append(all, runs(scope, call)...)
		}
	}
	return all
}

// runs returns the values with which the statement that a call prepares is run.
func runs(scope ast.Node, prepare *ast.CallExpr) (all [][]string) {
	name := nameOf(scope, prepare)
	for _, call := range callsUnder(scope, prepare, name) {
		method, isMethod := call.Fun.(*ast.SelectorExpr)
		if !isMethod {
			continue
		}
		plain, hasContext := strings.CutSuffix(method.Sel.Name, "Context")
		if !isIdent(method.X, name) || !slices.Contains(goRunners, plain) {
			continue
		}
		first := 0
		if hasContext {
			first = 1
		}
		all = append(all, sourcesFrom(call, first))
	}
	return all
}

// nameOf returns the variable or constant under a node to which an expression is given, or "".
func nameOf(scope ast.Node, value ast.Expr) string {
	for n := range ast.Preorder(scope) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if i := slices.Index(n.Rhs, value); i >= 0 && i < len(n.Lhs) {
				return types.ExprString(n.Lhs[i])
			}
		case *ast.ValueSpec:
			if i := slices.Index(n.Values, value); i >= 0 && i < len(n.Names) {
				return n.Names[i].Name
			}
		}
	}
	return ""
}

// callsUnder lists those in which the name of a value may stand for it. In a function,
// they lie between the value and the next assignment to its name.
func callsUnder(scope ast.Node, value ast.Expr, name string) (found []*ast.CallExpr) {
	_, inFunction := scope.(*ast.FuncDecl)
	isName := func(e ast.Expr) bool { return isIdent(e, name) }
	for n := range ast.Preorder(scope) {
		switch n := n.(type) {
		case *ast.AssignStmt:
			if inFunction && n.Pos() > value.End() && slices.ContainsFunc(n.Lhs, isName) {
				return found
			}
		case *ast.CallExpr:
			if !inFunction || n.End() > value.End() {
				found = append(found, n)
			}
		}
	}
	return found
}

func isIdent(e ast.Expr, name string) bool {
	ident, ok := e.(*ast.Ident)
	return ok && ident.Name == name
}

// sourcesFrom returns the text of a call's arguments from a place on, or nothing if the last is spread.
func sourcesFrom(call *ast.CallExpr, place int) (texts []string) {
	if call.Ellipsis.IsValid() {
		return nil
	}
	for _, argument := range call.Args[min(place, len(call.Args)):] {
		texts = append(texts, types.ExprString(argument))
	}
	return texts
}
