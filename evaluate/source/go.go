package source

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// Limits on the joining of constants, which may be defined in a circle, or double at each step.
const (
	maxNesting   = 32
	maxTextBytes = 1 << 20
)

// goFile finds the strings of one file.
type goFile struct {
	positions *token.FileSet
	// own are the file's constants and variables, and shared those of the other files of its package.
	own    map[string]ast.Expr
	shared func() map[string]ast.Expr
	// others are those files.
	others func() []*ast.File
	// locals are the names that the function at hand declares. The value is nil unless the name has only one.
	locals map[string]ast.Expr
	// scope is that function, or else the file.
	scope ast.Node
	texts []text
}

func goTexts(file, content string, beside func() map[string]string) ([]text, error) {
	g := &goFile{positions: token.NewFileSet()}
	tree, err := parser.ParseFile(g.positions, file, content, parser.SkipObjectResolution)
	if err != nil {
		return nil, verb.Errorf(verb.InvalidInput, "%.300s", err.Error())
	}
	g.own = declared(tree)
	g.others = sync.OnceValue(func() (trees []*ast.File) {
		files := beside()
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if other, err := parser.ParseFile(g.positions, name, files[name], parser.SkipObjectResolution); err == nil {
				trees = append(trees, other)
			}
		}
		return trees
	})
	g.shared = sync.OnceValue(func() map[string]ast.Expr {
		all := map[string]ast.Expr{}
		for _, other := range g.others() {
			maps.Copy(all, declared(other))
		}
		return all
	})
	for _, declaration := range tree.Decls {
		g.locals, g.scope = nil, tree
		if function, ok := declaration.(*ast.FuncDecl); ok {
			g.locals, g.scope = localsOf(function), function
			g.walk(function, function.Name.Name)
			continue
		}
		for spec := range valueSpecs(declaration) {
			for i, value := range spec.Values {
				g.walk(value, spec.Names[min(i, len(spec.Names)-1)].Name)
			}
		}
	}
	return g.texts, nil
}

func valueSpecs(declaration ast.Decl) func(func(*ast.ValueSpec) bool) {
	return func(yield func(*ast.ValueSpec) bool) {
		if general, ok := declaration.(*ast.GenDecl); ok {
			for _, spec := range general.Specs {
				if values, ok := spec.(*ast.ValueSpec); ok && !yield(values) {
					return
				}
			}
		}
	}
}

// declared returns the values of a file's constants and variables.
func declared(file *ast.File) map[string]ast.Expr {
	values := map[string]ast.Expr{}
	for _, declaration := range file.Decls {
		for spec := range valueSpecs(declaration) {
			if len(spec.Values) == len(spec.Names) {
				for i, name := range spec.Names {
					values[name.Name] = spec.Values[i]
				}
			}
		}
	}
	return values
}

func localsOf(function *ast.FuncDecl) map[string]ast.Expr {
	locals := map[string]ast.Expr{}
	assign := func(target ast.Expr, values []ast.Expr, place, targets int) {
		name, ok := target.(*ast.Ident)
		if !ok {
			return
		}
		_, again := locals[name.Name]
		locals[name.Name] = nil
		if !again && len(values) == targets {
			locals[name.Name] = values[place]
		}
	}
	ast.Inspect(function, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			values := n.Rhs
			if n.Tok != token.DEFINE {
				values = nil
			}
			for i, target := range n.Lhs {
				assign(target, values, i, len(n.Lhs))
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				assign(name, n.Values, i, len(n.Names))
			}
		case *ast.Field:
			for _, name := range n.Names {
				assign(name, nil, 0, 1)
			}
		case *ast.RangeStmt:
			assign(n.Key, nil, 0, 1)
			assign(n.Value, nil, 0, 1)
		}
		return true
	})
	return locals
}

// walk notes each largest expression under a node that makes a string from a literal or a constant.
func (g *goFile) walk(top ast.Node, holder string) {
	ast.PreorderStack(top, nil, func(n ast.Node, above []ast.Node) bool {
		e, ok := n.(ast.Expr)
		if !ok || !g.makesString(e) {
			return true
		}
		t := text{holder: holder, line: g.line(e)}
		g.fold(&t, e, 0)
		if statementStart.MatchString(t.value) {
			t.calls = g.calls(e, t.value)
		}
		if len(above) > 0 {
			switch parent := above[len(above)-1].(type) {
			case *ast.AssignStmt, *ast.ValueSpec:
				t.isVariable = true
			case *ast.CallExpr:
				t.isVariable = strings.HasSuffix(types.ExprString(parent.Fun), "WriteString")
			case *ast.KeyValueExpr:
				if key, ok := parent.Key.(*ast.Ident); ok && g.locals == nil {
					t.holder += "." + key.Name
				}
			}
		}
		g.texts = append(g.texts, t)
		return false
	})
}

func (g *goFile) makesString(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BasicLit:
		return e.Kind == token.STRING
	case *ast.BinaryExpr:
		return e.Op == token.ADD && (g.isString(e.X, 0) || g.isString(e.Y, 0))
	case *ast.CallExpr:
		return isSprintf(e) && g.isString(e.Args[0], 0)
	}
	return false
}

// isString looks only within the file: a sum of two other files' constants is not worth reading them all.
func (g *goFile) isString(e ast.Expr, nesting int) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		return e.Kind == token.STRING
	case *ast.BinaryExpr:
		return e.Op == token.ADD && (g.isString(e.Y, nesting) || g.isString(e.X, nesting))
	case *ast.Ident:
		value, isLocal := g.locals[e.Name]
		if !isLocal {
			value = g.own[e.Name]
		}
		const deepEnough = 4
		return value != nil && nesting < deepEnough && g.isString(value, nesting+1)
	}
	return false
}

func isSprintf(call *ast.CallExpr) bool {
	return len(call.Args) > 0 && types.ExprString(call.Fun) == "fmt.Sprintf"
}

func (g *goFile) line(n ast.Node) int { return g.positions.PositionFor(n.Pos(), false).Line }

// fold adds the value of an expression to a text.
func (g *goFile) fold(t *text, e ast.Expr, nesting int) {
	if nesting > maxNesting || len(t.value) > maxTextBytes {
		t.hasHoles = true
		return
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if value, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			linesBelow := 0
			if nesting == 0 {
				linesBelow = g.line(e) - t.line
			}
			t.value = join(t.value, value, linesBelow)
			return
		}
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			g.fold(t, e.X, nesting)
			g.fold(t, e.Y, nesting)
			return
		}
	case *ast.Ident:
		if value := g.valueOf(e.Name); value != nil {
			g.fold(t, value, nesting+1)
			return
		}
	case *ast.CallExpr:
		if isSprintf(e) {
			g.format(t, e.Args, nesting+1)
			return
		}
	}
	t.value += hole(types.ExprString(e))
	t.hasHoles = true
}

// format adds what Sprintf makes of constants. Any other arguments follow the template, so that an edit to one of them shows.
func (g *goFile) format(t *text, arguments []ast.Expr, nesting int) {
	parts := make([]text, len(arguments))
	for i, argument := range arguments {
		g.fold(&parts[i], argument, nesting)
	}
	if value, isWhole := filled(parts[0].value, percentSlot, parts[1:], nil); isWhole && !parts[0].hasHoles {
		t.value += value
		return
	}
	for _, part := range parts {
		t.value += part.value + " "
	}
	t.hasHoles = true
}

func (g *goFile) valueOf(name string) ast.Expr {
	if value, isLocal := g.locals[name]; isLocal {
		return value
	}
	if value := g.own[name]; value != nil {
		return value
	}
	return g.shared()[name]
}
