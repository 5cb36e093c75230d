package evaluate_test

import "testing"

func TestWhatTheCallerOfSqlcGetsCounts(t *testing.T) {
	const (
		ordered = "SELECT id FROM boat WHERE berth = ? ORDER BY id"
		byKey   = "SELECT name FROM boat WHERE id = ?"
		waive   = "UPDATE boat SET fee = 0 WHERE id = ?"
		joined  = " FROM boat JOIN berth ON berth.id = boat.berth"
		listed  = "SELECT id FROM boat WHERE id IN (sqlc.slice(ids))"
		upsert  = "INSERT INTO boat (id, name) VALUES (?, 'x') ON CONFLICT DO "
	)
	testEdits(t, []edit{
		{name: "one for many", old: ":many " + ordered, now: ":one " + ordered, want: "fail|lacks rows"},
		{name: "many for one", old: ":one " + ordered, now: ":many " + ordered, want: "fail"},
		{name: "one for many by a key", old: ":many " + byKey, now: ":one " + byKey, want: "fail|it gets an error"},
		{name: "a limit that the caller cannot see", old: ":one " + ordered, now: ":one " + ordered + " LIMIT 1", want: "pass"},
		{name: "another first row", old: ":one " + ordered, now: ":one " + ordered + " DESC", want: "fail"},
		{name: "a count", old: ":execrows " + waive + " AND fee <> 0", now: ":execrows " + waive, want: "fail|rows_affected"},
		{name: "a count in a result", old: ":execresult " + upsert + "NOTHING", now: ":execresult " + upsert + "UPDATE SET fee = fee", want: "fail"},
		{name: "the same count", old: ":execrows " + waive, now: ":execrows " + waive + " AND name NOT NULL", want: "pass"},
		{name: "a count that nobody reads", old: ":exec " + waive + " AND fee <> 0", now: ":exec " + waive, want: "pass"},
		{name: "a count that is gained", old: ":exec " + waive, now: ":execrows " + waive, want: "extends|number of changed rows"},
		{name: "a count that is lost", old: ":execrows " + waive, now: ":exec " + waive, want: "fail|no longer gets"},
		{name: "rows that nobody reads", old: ":exec " + waive + " RETURNING id", now: ":exec " + waive, want: "pass"},
		{name: "a row that is gained", old: ":exec " + waive, now: ":one " + waive + " RETURNING id", want: "extends"},
		{name: "a row that is lost", old: ":one " + waive + " RETURNING id", now: ":exec " + waive + " RETURNING id", want: "fail"},
		{name: "columns of one name", old: "SELECT boat.name, berth.name" + joined, now: "SELECT berth.name, boat.name" + joined, want: "fail"},
		{name: "a column that takes a field", old: "SELECT boat.name, fee" + joined, now: "SELECT berth.name, boat.name, fee" + joined, want: "fail"},
		{name: "columns of one function", old: "SELECT max(fee), max(id) FROM boat", now: "SELECT max(id), max(fee) FROM boat", want: "fail"},
		{name: "columns with no name", old: "SELECT fee + 1, id + 1 FROM boat", now: "SELECT id + 1, fee + 1 FROM boat", want: "fail"},
		{
			name: "parameters of one name", old: "SELECT id FROM boat WHERE fee > ? AND fee < ?",
			now: "SELECT id FROM boat WHERE fee < ? AND fee > ?", want: "fail",
		},
		{name: "columns with names", old: "SELECT fee, id FROM boat", now: "SELECT id, fee FROM boat", want: "pass"},
		{name: "embedded tables", old: "SELECT sqlc.embed(boat), sqlc.embed(berth)" + joined, now: "SELECT sqlc.embed(berth), sqlc.embed(boat)" + joined, want: "pass"},
		{
			name: "a slice that shifts a parameter", old: "SELECT id FROM boat WHERE fee = @fee AND id IN (sqlc.slice(ids))",
			now: listed + " AND fee = @fee", want: "fail|slice_shifts_parameter",
		},
		{name: "a slice before a bare parameter", old: "SELECT id FROM boat WHERE fee = ? AND id IN (sqlc.slice(ids))", now: listed + " AND fee = ?", want: "pass"},
		{name: "a shift that was there", old: listed + " AND fee = @fee", now: listed + " AND @fee = fee", want: "pass"},
		{name: "a shift of a new parameter", old: listed, now: listed + " AND (sqlc.narg(fee) IS NULL OR fee = sqlc.narg(fee))", want: "fail"},
		{name: "a name with a table", old: "SELECT id FROM boat WHERE fee = sqlc.arg(boat.fee)", now: "SELECT id FROM boat WHERE fee > sqlc.arg(boat.fee)", want: "fail"},
	})
}
