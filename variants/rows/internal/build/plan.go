package build

import (
	"slices"

	"github.com/counterfactual-agent/cf/snapshot/sql/facts"
	"github.com/counterfactual-agent/cf/snapshot/sql/schema"
	"github.com/counterfactual-agent/cf/snapshot/sql/syntax"
	"github.com/counterfactual-agent/cf/variants/rows/internal/lists"
	"github.com/counterfactual-agent/cf/variants/rows/internal/model"
	"github.com/counterfactual-agent/cf/variants/rows/internal/solve"
)

// Plan is a statement made ready to be satisfied. Its parts are worked out when first needed.
type Plan struct {
	*syntax.Query
	solver     *solve.Solver
	blocks     map[*syntax.Block]*blockPlan
	conditions map[*syntax.Expr]*condition
	equalities map[[2]*syntax.Expr]*condition
	// paths holds, for a block, the blocks through which its rows reach the result.
	paths   map[*syntax.Block]map[*syntax.Block]bool
	readers map[*syntax.Select][]*syntax.Block
	// repeatsTable is set if two sources show one table.
	repeatsTable bool
	// inserted holds the rows that each INSERT lists, and insertedRows their number.
	inserted     map[*syntax.Write][][]*syntax.Assignment
	insertedRows int
}

// blockPlan is what the rows of one block should do.
type blockPlan struct {
	// filters let a row through; branches are conditions elsewhere, as in CASE, that may go either way.
	filters  []*condition
	branches []*syntax.Expr
	// subqueries stand outside any condition.
	subqueries []*syntax.Select
	// keys make its groups and the partitions of its windows.
	keys []*syntax.Expr
}

// condition is something that rows can be made to meet or to miss.
type condition struct {
	// exprs are the conditions of the statement that it stands for.
	exprs []*syntax.Expr
	// op is AND, OR or NOT over parts; otherwise it is an atom, an equality or a subquery.
	op    string
	parts []*condition
	atom  *model.Atom
	// equal holds two expressions that it makes equal. If loose, equality is only its boundary.
	equal []*syntax.Expr
	loose bool
	// nullsMatch is set for IS, which two NULLs meet too.
	nullsMatch bool
	// subqueries need rows for it to hold. If it is negated, their rows make it fail.
	subqueries []*syntax.Select
	negated    bool
}

// Plan returns nil for a nil query.
func (b *Builder) Plan(q *syntax.Query) *Plan {
	if q == nil {
		return nil
	}
	p := &Plan{
		Query: q, solver: b.solver, blocks: map[*syntax.Block]*blockPlan{}, conditions: map[*syntax.Expr]*condition{},
		equalities: map[[2]*syntax.Expr]*condition{}, paths: map[*syntax.Block]map[*syntax.Block]bool{},
		inserted: map[*syntax.Write][][]*syntax.Assignment{},
	}
	shown := map[*model.Table]bool{}
	for _, c := range q.Blocks {
		for _, source := range c.From {
			t := b.model.Table(source.Table)
			p.repeatsTable = p.repeatsTable || t != nil && shown[t]
			shown[t] = true
		}
	}
	for _, w := range q.Writes {
		if w.Kind == syntax.InsertRows {
			p.inserted[w] = model.InsertedRows(w)
			p.insertedRows += len(p.inserted[w])
		}
	}
	return p
}

// Recurses reports whether the statement has a recursive CTE.
func (p *Plan) Recurses() bool {
	return slices.ContainsFunc(p.Selects, func(s *syntax.Select) bool { return s.Recursive })
}

// EndsOnCycles reports whether the statement recurses, and each time with something that stops it on a cycle:
// UNION, a LIMIT, or a test of its own rows that is no join, such as one of their depth.
func (p *Plan) EndsOnCycles() bool {
	return p.Recurses() && !slices.ContainsFunc(p.Selects, func(s *syntax.Select) bool { return s.Recursive && !endsOnCycles(s) })
}

func endsOnCycles(s *syntax.Select) bool {
	if s.Limit != nil || len(s.Ops) > 0 && s.Ops[len(s.Ops)-1].Op == "UNION" {
		return true
	}
	isOwnRow := func(e *syntax.Expr) bool { return e.Source != nil && e.Source.Select == s }
	return slices.ContainsFunc(s.Blocks[len(s.Blocks)-1].Conditions(), func(e *syntax.Expr) bool {
		isJoin := e.Op == "=" && e.Args[0].Kind == syntax.Column && e.Args[1].Kind == syntax.Column
		return !isJoin && e.Kind != syntax.IsNull && e.Has(isOwnRow)
	})
}

func (p *Plan) block(c *syntax.Block) *blockPlan {
	if known := p.blocks[c]; known != nil {
		return known
	}
	made := &blockPlan{filters: p.conjunction(append(c.Conditions(), c.Having.Conjuncts()...)), keys: slices.Clone(c.GroupBy)}
	for _, r := range c.Results {
		made.read(r.Expr, c, true)
	}
	for _, term := range c.Select.OrderBy {
		made.read(term.Expr, c, true)
	}
	for _, e := range slices.Concat(c.Conditions(), c.GroupBy, []*syntax.Expr{c.Having}) {
		made.read(e, c, false)
	}
	for _, source := range c.From {
		if searched := model.SearchedBy(source); searched != nil {
			if a := p.solver.Search(searched, source.Args[0]); a != nil {
				made.filters = append(made.filters, &condition{atom: a})
			}
		}
	}
	p.blocks[c] = made
	return made
}

// read finds the branches, partitions and subqueries in a value, or else in a condition.
func (p *blockPlan) read(e *syntax.Expr, c *syntax.Block, isValue bool) {
	e.Walk(func(x *syntax.Expr) bool {
		if x.Select != nil && isValue {
			p.subqueries = append(p.subqueries, x.Select)
		}
		if x.Window != nil && len(c.GroupBy) == 0 {
			p.keys = append(p.keys, x.Window.Partition...)
		}
		isWhole := x.Parent == nil && isValue || x.Parent != nil && !facts.IsLogic(x.Parent)
		if isWhole && facts.IsBoolean(x) && x.Kind != syntax.Exists {
			p.branches = append(p.branches, x)
		}
		return true
	})
}

// pathTo returns the blocks that must have a row for one of the given block to count.
func (p *Plan) pathTo(c *syntax.Block) map[*syntax.Block]bool {
	if known := p.paths[c]; known != nil {
		return known
	}
	if p.readers == nil {
		p.readers = facts.Readers(p.Query)
	}
	path := map[*syntax.Block]bool{c: true}
	for queue := []*syntax.Block{c}; len(queue) > 0; queue = queue[1:] {
		for _, reader := range p.readers[queue[0].Select] {
			if !path[reader] {
				path[reader] = true
				queue = append(queue, reader)
			}
		}
	}
	p.paths[c] = path
	return path
}

// Sifting returns the columns of a block's own tables by which the blocks that read it drop or merge its rows.
func (p *Plan) Sifting(c *syntax.Block) []*model.Column {
	m := p.solver.Model
	isOwn := func(column *model.Column) bool {
		return slices.ContainsFunc(c.From, func(s *syntax.Source) bool { return m.Table(s.Table) == column.Table })
	}
	var columns []*model.Column
	for _, reader := range p.Blocks {
		if reader == c || !p.pathTo(c)[reader] {
			continue
		}
		sifters := slices.Concat(reader.Conditions(), reader.GroupBy)
		for i := 0; reader.Distinct && i < len(reader.Outputs); i++ {
			sifters = append(sifters, reader.Outputs[i].Expr)
		}
		for _, e := range sifters {
			columns = lists.Add(columns, lists.Filter(m.ColumnsIn(e), isOwn)...)
		}
	}
	return columns
}

// conjunction joins the conditions on one column, or one element of a document, into one atom, so that a range is met as a whole.
func (p *Plan) conjunction(conditions []*syntax.Expr) []*condition {
	var list []*condition
	for _, group := range groupBySubject(conditions) {
		if len(group) > 1 {
			if a := p.solved(p.solver.Atom(p.Query, group...)); a != nil && len(a.Yes) > 0 {
				list = append(list, &condition{exprs: group, atom: a})
				continue
			}
		}
		for _, e := range group {
			list = append(list, p.condition(e))
		}
	}
	return list
}

// solved returns an atom, which may be nil, once it is solved.
func (p *Plan) solved(a *model.Atom) *model.Atom {
	if a != nil {
		p.solver.Solve(a)
	}
	return a
}

// subject is a column of a source, or any column of json_each.
type subject struct {
	source *syntax.Source
	name   string
}

func groupBySubject(conditions []*syntax.Expr) [][]*syntax.Expr {
	var groups [][]*syntax.Expr
	places := map[subject]int{}
	for _, e := range conditions {
		only, sole := subjectOf(e)
		if i, known := places[only]; known && sole {
			groups[i] = append(groups[i], e)
			continue
		}
		if sole {
			places[only] = len(groups)
		}
		groups = append(groups, []*syntax.Expr{e})
	}
	return groups
}

// subjectOf returns the one column that a condition is about, if there is just one.
func subjectOf(e *syntax.Expr) (only subject, sole bool) {
	readsElement := e.Has(func(x *syntax.Expr) bool { return model.IsJSONSource(x.Source) })
	mixed := e.Op == "MATCH" || e.Has(func(x *syntax.Expr) bool {
		if x.Kind != syntax.Column {
			return x.Select != nil || x.Aggregate || x.Kind == syntax.Parameter && !readsElement
		}
		own := subject{source: x.Source, name: schema.Fold(x.Name)}
		if model.IsJSONSource(x.Source) {
			own.name = ""
		}
		if !sole {
			only, sole = own, true
		}
		return own != only
	})
	return only, sole && !mixed
}

func (p *Plan) condition(e *syntax.Expr) *condition {
	c := p.conditions[e]
	if c == nil {
		c = p.newCondition(e)
		c.exprs = []*syntax.Expr{e}
		p.conditions[e] = c
	}
	return c
}

func (p *Plan) newCondition(e *syntax.Expr) *condition {
	switch {
	case e.Op == "AND":
		return &condition{op: e.Op, parts: p.conjunction(e.Conjuncts())}
	case facts.IsLogic(e):
		c := &condition{op: e.Op}
		for _, part := range operandsOf(e) {
			c.parts = append(c.parts, p.condition(part))
		}
		return c
	case e.Kind == syntax.In && e.Select != nil && model.ReadsOnlyDocuments(p.Query, e.Select):
		if a := p.solved(p.solver.Atom(p.Query, e)); a != nil {
			return &condition{atom: a}
		}
	}
	c := p.newEquation(e)
	if len(c.equal)+len(c.subqueries) > 0 || e.Pos == e.End {
		return c
	}
	if a := p.solved(p.solver.Atom(p.Query, e)); a != nil {
		return &condition{atom: a}
	}
	if e.IsComparison() {
		c.equal, c.loose = e.Args, e.Op != "="
	}
	return c
}

// newEquation returns a condition with its subqueries and, if joining cells meets it, its two sides.
func (p *Plan) newEquation(e *syntax.Expr) *condition {
	c := &condition{negated: e.Not || e.Op == "<>", nullsMatch: e.Op == "IS"}
	e.Walk(func(x *syntax.Expr) bool {
		if x.Select != nil {
			c.subqueries = append(c.subqueries, x.Select)
		}
		return true
	})
	equates := e.Op == "=" || e.Op == "IS"
	switch {
	case e.Kind == syntax.In && e.Select != nil:
		c.equal = []*syntax.Expr{e.Args[0], e}
	case e.Kind == syntax.In && len(e.Args) == 2 && e.Args[1].Kind == syntax.Parameter:
		c.equal = e.Args
	case e.IsComparison() && (len(c.subqueries) > 0 || e.Args[0].Kind == syntax.Vector):
		c.equal, c.loose = e.Args, !equates && e.Op != "<>"
	case equates && p.carriesColumn(e.Args[0]) && p.carriesColumn(e.Args[1]):
		c.equal = e.Args
	}
	return c
}

// operandsOf flattens a chain of ORs, so that the last of many is chosen as often as the first.
func operandsOf(e *syntax.Expr) []*syntax.Expr {
	var operands []*syntax.Expr
	for _, arg := range e.Args {
		if e.Op == "OR" && arg.Op == "OR" {
			operands = append(operands, operandsOf(arg)...)
		} else {
			operands = append(operands, arg)
		}
	}
	return operands
}

// equality returns the condition that two expressions are equal.
func (p *Plan) equality(sides [2]*syntax.Expr) *condition {
	if known := p.equalities[sides]; known != nil {
		return known
	}
	c := &condition{equal: sides[:]}
	if !p.carriesColumn(sides[0]) || !p.carriesColumn(sides[1]) {
		c.atom = p.solved(p.solver.Equality(p.Query, sides))
	}
	for _, side := range sides {
		if side.Select != nil {
			c.subqueries = append(c.subqueries, side.Select)
		}
	}
	p.equalities[sides] = c
	return c
}

func (p *Plan) carriesColumn(e *syntax.Expr) bool {
	return p.solver.Model.ColumnOf(model.Carried(e)) != nil
}
