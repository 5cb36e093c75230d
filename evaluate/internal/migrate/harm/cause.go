package harm

// Cause is how a harm comes about. Its wording says what each means.
type Cause int

// The causes.
const (
	Refused Cause = iota
	KeyRefused
	DropRefused
	NoDefault

	RowsDeleted
	TableDropped
	TablePartlyMoved
	RowsMerged
	RowsCascaded
	RowsDroppedAlong
	RowsReplaced
	RowsSkipped
	RowsFiltered
	RowsNotCopied

	ColumnDropped
	ColumnPartlyMoved
	ColumnNotCopied
	KeysRenumbered
	ValuesMisplaced
	ValuesNulled
	ValuesMerged
	ValuesUpdated
	ValuesOverwritten
	ValuesReplaced
	ValuesDroppedAlong
	ValuesMovedInVain

	Dangling
	Repointed

	TriggerDropped
	TriggerLost
	TriggerBroken
	ViewBroken
	UniqueDropped
	UniqueLost
	ConstraintsLost
	NumberingLost
	CollationLost
	KeyBroken
	IndexDropped
	IndexStale
	IndexRenumbered
	IndexNotKeptUp
)

type wording struct {
	kind          Kind
	message, hint string
}

const (
	keysOffFirst = "For a rebuild, turn foreign keys off outside any transaction. Inside one, the tool's own included, PRAGMA foreign_keys does nothing."
	mendTheMove  = "Mend the step that moves them, so that it takes these too. If they may go, accept it."
	// acceptOrCopy is for the harms that have no hint of their own, all of which are stated.
	acceptOrCopy = "If this is meant, accept it. Otherwise keep what is lost, or copy it elsewhere first."
)

var wordings = map[Cause]wording{
	Refused: {
		Fails, "the migration fails: {other}",
		"Mend or set aside such rows in an earlier step, or make this step allow for them.",
	},
	KeyRefused: {
		Fails, "the migration fails: {other}",
		"Deal with the rows at the other end of the key first.",
	},
	DropRefused: {
		Fails, "the migration fails, since other rows refer to those of {table}: {other}",
		keysOffFirst + " Otherwise deal with those rows first.",
	},
	NoDefault: {
		Fails, "the migration fails as soon as {table} has a row: {other}",
		"Give the column a constant default, or rebuild the table.",
	},

	RowsDeleted:      {RowsLost, "rows of {table} are deleted", ""},
	TableDropped:     {RowsLost, "{table} is dropped with its rows", ""},
	TablePartlyMoved: {RowsLost, "{table} is dropped, and some of its rows have not been moved elsewhere", mendTheMove},
	RowsMerged:       {RowsLost, "rows of {table} that are alike in every column become one, as its new key demands", ""},
	RowsCascaded: {
		RowsLost, "rows of {table} are deleted on the side, by a foreign key or a trigger",
		"Point them at a row that stays, or set them aside and put them back.",
	},
	RowsDroppedAlong: {
		RowsLost, "DROP TABLE first deletes the rows of {other}, and rows of {table} go with them by ON DELETE CASCADE", keysOffFirst,
	},
	RowsReplaced: {
		RowsLost, "rows of {table} are deleted by REPLACE when they collide with another",
		"Use ON CONFLICT DO UPDATE or DO NOTHING, or resolve the collisions first.",
	},
	RowsSkipped: {
		RowsLost, "rows of {table} that collide, break a constraint or have no partner in a join are left out of the copy",
		"Use a plain INSERT and a LEFT JOIN, and deal with such rows in a step of their own.",
	},
	RowsFiltered: {
		RowsLost, "rows of {table} that do not meet the WHERE clause of the copy are left out of it",
		"Copy every row; a comparison with NULL is never true. To be rid of some, say so with a DELETE.",
	},
	RowsNotCopied: {
		RowsLost, "rows of {table} are not copied before it is dropped",
		"Copy every row. To be rid of some, say so with a DELETE.",
	},

	ColumnDropped:     {ValuesChanged, "{table}.{part} is dropped with its values", ""},
	ColumnPartlyMoved: {ValuesChanged, "{table}.{part} is dropped, and what was made of it does not hold all of its values", mendTheMove},
	ColumnNotCopied: {
		ValuesChanged, "the values of {table}.{part} are left out of the copy",
		"Copy the column. To rename it use ALTER TABLE RENAME COLUMN, and to be rid of it DROP COLUMN.",
	},
	KeysRenumbered: {
		ValuesChanged, "{table}.{part} is left out of the copy, so rows are numbered anew wherever there was a gap",
		"Copy the key too. Whatever holds one of the old numbers, in the database or outside, would name another row.",
	},
	ValuesMisplaced: {
		ValuesChanged, "the values of {table}.{part} end up in {other}",
		"Name the columns on both sides of the INSERT, in the same order.",
	},
	ValuesNulled: {
		ValuesChanged, "some values of {table}.{part} become NULL",
		"Change only the rows for which the expression has a value, and keep the rest.",
	},
	ValuesMerged: {
		ValuesChanged, "the conversion of {table}.{part} makes different values the same",
		"Convert only the values that lose nothing, or keep the old ones in another column.",
	},
	ValuesUpdated: {ValuesChanged, "values of {table}.{part} are overwritten", ""},
	ValuesOverwritten: {
		ValuesChanged, "values of {table}.{part} are overwritten on the side, by a trigger or a foreign key",
		"Drop the trigger for this step and create it again, or first point the rows at one that stays.",
	},
	ValuesReplaced: {
		ValuesChanged, "values of {table}.{part} are overwritten by REPLACE when their row collides with a new one",
		"Use ON CONFLICT DO NOTHING, or DO UPDATE for the columns that are meant to change.",
	},
	ValuesDroppedAlong: {
		ValuesChanged, "DROP TABLE first deletes the rows of {other}, and {table}.{part} is reset by ON DELETE", keysOffFirst,
	},
	ValuesMovedInVain: {
		ValuesChanged, "the values of {table}.{part} are moved to {other}, whose rows DROP TABLE then deletes by ON DELETE CASCADE", keysOffFirst,
	},

	Dangling: {
		Orphans, "rows of {table} end up pointing at no row of {other}",
		"Keep the rows and the keys of {other}, or first delete or repoint the rows that would have no parent.",
	},
	Repointed: {
		Orphans, "{table}.{part} ends up pointing at another row of {other}",
		"Copy the key of {other} with its rows, or change both ends together.",
	},

	TriggerDropped: {ObjectLost, "the trigger {part} on {table} is dropped", ""},
	TriggerLost: {
		ObjectLost, "the trigger {part} goes with the old {table}, and is not made again",
		"Create it again after the rebuild, or say DROP TRIGGER.",
	},
	TriggerBroken: {
		ObjectLost, "afterwards {part} on {table} fails in a trigger: {other}",
		"Drop the trigger, and create it again for the new schema.",
	},
	ViewBroken: {
		ObjectLost, "afterwards the view {table} cannot be read: {other}",
		"Drop the view, and create it again for the new schema.",
	},
	UniqueDropped: {ObjectLost, "the unique index {part} on {table} is dropped, so duplicates are let in", ""},
	UniqueLost: {
		ObjectLost, "the unique index {part} goes with the old {table}, so duplicates are let in",
		"Create it again after the old table is dropped, or say DROP INDEX.",
	},
	ConstraintsLost: {
		ObjectLost, "{table} is made again by CREATE TABLE AS, which keeps no key, constraint or default",
		"Write out the new table's definition, and fill it with INSERT.",
	},
	NumberingLost: {
		ObjectLost, "{table}.{part} is still the key, but no longer numbers new rows",
		"Only a key whose type is exactly INTEGER does. INT and BIGINT leave it NULL.",
	},
	CollationLost: {
		ObjectLost, "{table}.{part} is still unique, but no longer by COLLATE {other}, so what counted as a duplicate is let in",
		"Give the new column its COLLATE clause.",
	},
	KeyBroken: {
		ObjectLost, "a foreign key of {table} ends up naming {other}, which is not there or has no such key",
		"Rebuild in SQLite's order: create the new table, copy, drop the old one, rename the new one. A key follows a table that is renamed.",
	},
	IndexDropped: {ObjectLost, "the full-text index {table} is dropped", ""},
	IndexStale: {
		ObjectLost, "the full-text index {table} does not match the rows of {other} afterwards",
		"Fill it as the last step. For external content that is INSERT INTO {table} ({table}) VALUES ('rebuild').",
	},
	IndexRenumbered: {
		ObjectLost, "the full-text index {table} finds rows of {other} by a rowid that the rebuild does not keep",
		"Copy the rowid too, or fill the index again as the last step.",
	},
	IndexNotKeptUp: {
		ObjectLost, "a later {part} on {other} fails in the full-text index {table}, or leaves it out of step",
		"Let the triggers give it every column and the rowid of just the rows that it holds. " +
			"If it keeps no text of its own, they remove a row with the 'delete' command and the old values.",
	},
}
