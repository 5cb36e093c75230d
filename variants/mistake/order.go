package mistake

import "slices"

// catalogue lists every mistake: the likelier and the more specific, the earlier.
var catalogue = []*entry{
	&compareWithNullEntry,
	&ownerScopeEntry,
	&replaceDeletesChildrenEntry,
	&joinFanoutEntry,
	&missingJoinKeyEntry,
	&notInNullEntry,
	&andOrGroupingEntry,
	&countConditionEntry,
	&integerDivisionEntry,
	&whereUndoesLeftJoinEntry,
	&betweenTimestampsEntry,
	&countNullableEntry,
	&averageOfAveragesEntry,
	&sumOfDistinctCountsEntry,
	&countOuterJoinEntry,
	&keysetNullKeyEntry,
	&keysetWithoutTiebreakerEntry,
	&limitOnJoinedRowsEntry,
	&groupByNameEntry,
	&setOperationOnNamesEntry,
	&limitTiesEntry,
	&rankKindEntry,
	&scalarSubqueryEntry,
	&windowOverGapsEntry,
	&notEqualNullEntry,
	&prefixWithoutSeparatorEntry,
	&optionalFilterNullEntry,
	&unescapedLikeEntry,
	&nullInRankingEntry,
	&nullKeysAsDuplicatesEntry,
	&upsertOverwritesWithNullEntry,
	&upsertStaleDataEntry,
	&extremeScopeEntry,
	&timeFormatEntry,
	&bareColumnEntry,
	&windowFrameEntry,
	&unionVsUnionAllEntry,
	&firstTimeOverwrittenEntry,
	&replaceEveryOccurrenceEntry,
	&unguardedDecrementEntry,
	&unquotedJSONKeyEntry,
	&nullAsZeroEntry,
	&nullOperandEntry,
	&textAsNumberEntry,
	&extraJoinEntry,
	&innerVsLeftJoinEntry,
	&extraDistinctEntry,
	&missingDistinctEntry,
	&letterCaseEntry,
	&likeVsEqualsEntry,
	&wrongParameterEntry,
	&roundingEntry,
	&boundaryEntry,
	&sortDirectionEntry,
	&skippedLookupEntry,
	&missingJoinEntry,
	&wrongConflictActionEntry,
	&emptyAggregateEntry,
	&wrongJoinColumnEntry,
	&wrongColumnEntry,
	&wrongLiteralEntry,
	&wrongAggregateEntry,
	&wrongOperatorEntry,
	&wrongSetOperatorEntry,
	&missingFilterEntry,
	&extraFilterEntry,
	&wrongLimitEntry,
	&wrongConditionEntry,
	&wrongGroupingEntry,
	&wrongSortKeyEntry,
	&wrongTableEntry,
	&wrongWindowEntry,
	&wrongResultColumnsEntry,
	&wrongAssignmentEntry,
	&wrongExpressionEntry,
}

// details are the mistakes about how an odd value is shown or placed, which a person is asked about last.
var details = []*entry{
	&roundingEntry, &emptyAggregateEntry, &countOuterJoinEntry, &countNullableEntry, &nullAsZeroEntry, &nullInRankingEntry,
}

// AskingOrder compares two rewrites by whose question to ask first: what is asked for at all,
// then which rows count, and last the details.
func AskingOrder(a, b Rewrite) int {
	turn := func(r Rewrite) int {
		switch info, _ := Lookup(r.Mistake); {
		case slices.ContainsFunc(details, func(e *entry) bool { return e.Name == r.Mistake }),
			r.choice != nil && r.choice.format == columnOrder:
			return 2
		case info.Hazard:
			return 1
		}
		return 0
	}
	return turn(a) - turn(b)
}
