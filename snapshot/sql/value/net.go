package value

import "slices"

// IsEmpty reports whether the table ends as it began.
func (e TableEffect) IsEmpty() bool { return len(e.Added)+len(e.Changed)+len(e.Removed) == 0 }

// KeyOf packs the values of a row at the places of a key, or the whole row if there are none.
func KeyOf(row []Value, key []int) Row {
	if len(key) == 0 {
		return NewRow(row...)
	}
	var packed []byte
	for _, i := range key {
		packed = row[i].Pack(packed)
	}
	return Row(packed)
}

// Net leaves out what nobody could see afterwards. A row that comes back under its key has stayed.
func (h History) Net(key []int) TableEffect {
	net := TableEffect{Table: h.Table, Columns: h.Columns}
	stay := func(before, after []Value) {
		if !slices.Equal(before, after) {
			net.Changed = append(net.Changed, RowChange{Before: before, After: after})
		}
	}
	for _, row := range h.Rows {
		switch {
		case row.Before == nil:
			net.Added = append(net.Added, row.After)
		case row.After == nil:
			net.Removed = append(net.Removed, row.Before)
		default:
			stay(row.Before, row.After)
		}
	}
	if len(net.Added) == 0 || len(net.Removed) == 0 {
		return net
	}
	removed := map[Row][]int{}
	for i, row := range net.Removed {
		id := KeyOf(row, key)
		removed[id] = append(removed[id], i)
	}
	for i, row := range net.Added {
		if id := KeyOf(row, key); len(removed[id]) > 0 {
			stay(net.Removed[removed[id][0]], row)
			net.Added[i], net.Removed[removed[id][0]], removed[id] = nil, nil, removed[id][1:]
		}
	}
	gone := func(row []Value) bool { return row == nil }
	net.Added, net.Removed = slices.DeleteFunc(net.Added, gone), slices.DeleteFunc(net.Removed, gone)
	return net
}
