package page

import (
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Cell is one entry of a table.
type Cell struct {
	Text string
	Tone Tone
	// Number aligns the cell to the right.
	Number bool
}

// Cells returns a row of plain cells.
func Cells(texts ...string) []Cell {
	row := make([]Cell, len(texts))
	for i, s := range texts {
		row[i].Text = s
	}
	return row
}

// Table is rows under a header. Every row has as many cells as the header.
type Table struct {
	Title  string
	Header []string
	Rows   [][]Cell
	// Prose lets long cells break between words and not only at the column's edge.
	Prose bool
	// Keys is the number of leading columns to repeat if the table must be shown in parts.
	Keys int
	// Needs, if given, has an entry for each column.
	Needs []Need
}

const (
	// A column is squeezed no further than this, which holds a quoted timestamp or an id.
	tightColumn = 24
	cellFrame   = 3
	gutter      = "   "
)

// Tables adds tables side by side, as many at a time as fit. A table that is too wide by itself
// loses the columns that are not essential, has its long cells broken, and then is shown a few columns at a time.
func (p *Page) Tables(tables ...Table) {
	var blocks [][]string
	used := 0
	for _, t := range tables {
		t = t.narrowed(p.room())
		widths, title := t.widths(), t.Title
		squeeze(widths, p.room())
		for _, columns := range t.parts(widths, p.room()) {
			block := p.render(t, widths, columns)
			width := text.LongestLineLen(strings.Join(block, "\n"))
			if used+width > p.room() {
				p.beside(blocks...)
				blocks, used = nil, 0
			}
			blocks, used = append(blocks, block), used+width+len(gutter)
			t.Title = strings.TrimSpace(title + " (continued)")
		}
	}
	p.beside(blocks...)
}

func (p *Page) room() int { return p.width - len(indent) }

func (t Table) columns() []int {
	columns := make([]int, len(t.Header))
	for i := range columns {
		columns[i] = i
	}
	return columns
}

func (t Table) widths() []int {
	widths := make([]int, len(t.Header))
	for i, name := range t.Header {
		widths[i] = max(1, text.StringWidth(Escape(name)))
		for _, row := range t.Rows {
			widths[i] = max(widths[i], text.StringWidth(Escape(row[i].Text)))
		}
	}
	return widths
}

func span(widths []int) int {
	total := 1
	for _, width := range widths {
		total += width + cellFrame
	}
	return total
}

// squeeze lowers a cap on the width of all columns until the table fits or the cap is tight.
func squeeze(widths []int, room int) {
	tight := min(tightColumn, room-2*cellFrame-2)
	for limit := room; limit >= tight && span(widths) > room; limit-- {
		for i := range widths {
			widths[i] = min(widths[i], limit)
		}
	}
}

// parts groups the columns so that each group fits.
func (t Table) parts(widths []int, room int) [][]int {
	keys := t.columns()[:t.Keys]
	var parts [][]int
	part, used := slices.Clone(keys), span(widths[:t.Keys])
	for i := t.Keys; i < len(widths); i++ {
		if len(part) > t.Keys && used+widths[i]+cellFrame > room {
			parts, part, used = append(parts, part), slices.Clone(keys), span(widths[:t.Keys])
		}
		part, used = append(part, i), used+widths[i]+cellFrame
	}
	return append(parts, part)
}

func (p *Page) render(t Table, widths, columns []int) []string {
	writer := table.NewWriter()
	writer.SetStyle(table.StyleLight)
	writer.Style().Format.Header = text.FormatDefault
	header := make(table.Row, len(columns))
	configs := make([]table.ColumnConfig, len(columns))
	for i, column := range columns {
		header[i] = p.cell(Cell{Text: t.Header[column]}, widths[column], true)
		configs[i] = table.ColumnConfig{Number: i + 1}
		if slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[column].Number }) {
			configs[i].Align = text.AlignRight
		}
	}
	writer.SetColumnConfigs(configs)
	writer.AppendHeader(header)
	for _, cells := range t.Rows {
		row := make(table.Row, len(columns))
		for i, column := range columns {
			row[i] = p.cell(cells[column], widths[column], t.Prose)
		}
		writer.AppendRow(row)
	}
	var lines []string
	if t.Title != "" {
		lines = wrap(t.Title, p.room())
	}
	return append(lines, strings.Split(writer.Render(), "\n")...)
}

func (p *Page) cell(c Cell, width int, prose bool) string {
	content := Escape(c.Text)
	if prose {
		content = strings.Join(wrap(content, width), "\n")
	}
	lines := strings.Split(text.WrapText(content, width), "\n")
	for i, line := range lines {
		lines[i] = p.paint(c.Tone, line)
	}
	return strings.Join(lines, "\n")
}

func (p *Page) beside(blocks ...[]string) {
	height := 0
	for _, block := range blocks {
		height = max(height, len(block))
	}
	lines := slices.Repeat([]string{indent}, height)
	for _, block := range blocks {
		width := text.LongestLineLen(strings.Join(block, "\n"))
		for i := range lines {
			line := ""
			if i < len(block) {
				line = block[i]
			}
			lines[i] += line + strings.Repeat(" ", max(0, width-text.StringWidthWithoutEscSequences(line))) + gutter
		}
	}
	for _, line := range lines {
		p.lines = append(p.lines, strings.TrimRight(line, " "))
	}
}
