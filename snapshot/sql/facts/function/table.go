package function

import "strings"

// entry describes functions that differ only in name. Spaces part the functions, and = joins synonyms.
type entry struct {
	names      string
	args, rest kinds
	result     Kind
	nulls      Nulls
	traits     Trait
}

type kinds = []Kind

var byName = index(aggregates, windows, choices, numbers, texts, times, documents, unsteady)

// With one argument, min and max are aggregates.
var ofOneArgument = index([]entry{
	{"min max", kinds{Any}, nil, Any, OnlyForNoValue, Aggregate | Extreme | Carries},
})

var aggregates = []entry{
	{"count", kinds{Any}, nil, Integer, Never, Aggregate | CountsRows},
	{"sum", kinds{Number}, nil, Number, OnlyForNoValue, Aggregate | Sums | Carries | Overflows},
	{"avg", kinds{Number}, nil, Real, OnlyForNoValue, Aggregate | Sums | Carries},
	{"total", kinds{Number}, nil, Real, Never, Aggregate | Sums | Carries},
	{"median", kinds{Number}, nil, Real, OnlyForNoValue, Aggregate | Fails},
	{"percentile percentile_cont percentile_disc", kinds{Number, Number}, nil, Real, OnlyForNoValue, Aggregate | Fails},
	{"group_concat=string_agg", kinds{Text, Text}, nil, Text, OnlyForNoValue, Aggregate | Concatenates},
	{"json_group_array", kinds{Any}, nil, JSON, Never, Aggregate | Concatenates | Fails},
	{"jsonb_group_array", kinds{Any}, nil, JSONB, Never, Aggregate | Concatenates | Fails},
	{"json_group_object", kinds{Text, Any}, nil, JSON, Never, Aggregate | Concatenates | Fails},
	{"jsonb_group_object", kinds{Text, Any}, nil, JSONB, Never, Aggregate | Concatenates | Fails},
}

var windows = []entry{
	{"row_number", nil, nil, Integer, Never, Window | CountsRows | Ranks | PeersApart},
	{"rank dense_rank", nil, nil, Integer, Never, Window | CountsRows | Ranks | PeersAlike},
	{"percent_rank cume_dist", nil, nil, Real, Never, Window | PeersAlike},
	{"ntile", kinds{Integer}, nil, Integer, Never, Window | CountsRows | PeersApart | Fails},
	{"lag lead", kinds{Any, Integer, Any}, nil, Any, Sometimes, Window | PeersApart},
	{"first_value last_value", kinds{Any}, nil, Any, Sometimes, Window | PicksFromFrame},
	{"nth_value", kinds{Any, Integer}, nil, Any, Sometimes, Window | PicksFromFrame | Fails},
}

var choices = []entry{
	{"coalesce=ifnull", nil, kinds{Any}, Any, OnlyForAllNull, Defaults | Carries},
	{"iif=if", kinds{Truth, Any}, kinds{Any}, Any, Sometimes, Branches},
	{"nullif", kinds{Any, Any}, nil, Any, Sometimes, Compares},
	{"min max", nil, kinds{Any}, Any, OnlyForNull, Compares | Carries},
	{"likely unlikely", kinds{Any}, nil, Any, OnlyForNull, Carries | Hints},
	{"likelihood", kinds{Any, Real}, nil, Any, OnlyForNull, Carries | Hints},
	{"typeof", kinds{Any}, nil, Text, Never, Classifies},
}

var numbers = []entry{
	{"abs", kinds{Number}, nil, Number, OnlyForNull, Overflows},
	{"round", kinds{Number, Integer}, nil, Real, OnlyForNull, 0},
	{"ceil=ceiling floor trunc", kinds{Number}, nil, Number, Strict, 0},
	{"sign", kinds{Number}, nil, Integer, Strict, 0},
	{"sqrt exp ln log2 log10 degrees radians", kinds{Number}, nil, Real, Strict, 0},
	{"sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh", kinds{Number}, nil, Real, Strict, 0},
	{"log pow=power mod atan2", kinds{Number, Number}, nil, Real, Strict, 0},
	{"pi", nil, nil, Real, Never, 0},
}

var texts = []entry{
	{"lower upper", kinds{Text}, nil, Text, OnlyForNull, Carries},
	{"trim ltrim rtrim", kinds{Text, Text}, nil, Text, OnlyForNull, Carries},
	{"substr=substring", kinds{Text, Integer, Integer}, nil, Bytes, Strict, Slices},
	// With an empty string to find, replace gives its first argument as it is, whatever the third.
	{"replace", kinds{Text, Text, Text}, nil, Any, Sometimes, Searches},
	{"length octet_length", kinds{Text}, nil, Integer, OnlyForNull, Measures},
	{"instr", kinds{Text, Text}, nil, Integer, OnlyForNull, Measures | Searches},
	{"unicode", kinds{Text}, nil, Integer, Strict, 0},
	{"like", kinds{Pattern, Text, Text}, nil, Truth, Sometimes, 0},
	{"glob", kinds{Pattern, Text}, nil, Truth, Sometimes, 0},
	{"regexp", kinds{Pattern, Text}, nil, Truth, Sometimes, Fails},
	{"printf=format", kinds{Format}, kinds{Any}, Text, Sometimes, 0},
	{"concat", nil, kinds{Text}, Text, Never, 0},
	{"concat_ws", kinds{Text}, kinds{Text}, Text, Sometimes, 0},
	{"char", nil, kinds{Integer}, Text, Never, 0},
	{"hex quote unistr_quote", kinds{Any}, nil, Text, Never, 0},
	{"soundex", kinds{Text}, nil, Text, Never, 0},
	{"unistr", kinds{Text}, nil, Text, OnlyForNull, Fails},
	{"unhex", kinds{Text, Text}, nil, Blob, Strict, 0},
	{"zeroblob", kinds{Integer}, nil, Blob, Never, Fails},
}

var times = []entry{
	{"date time datetime", kinds{Time}, kinds{Modifier}, Time, Strict, Clock},
	{"julianday", kinds{Time}, kinds{Modifier}, Real, Strict, Clock},
	{"unixepoch", kinds{Time}, kinds{Modifier}, Number, Strict, Clock},
	{"strftime", kinds{Format, Time}, kinds{Modifier}, Text, Strict, Clock},
	{"timediff", kinds{Time, Time}, nil, Text, Strict, Clock},
	{"current_date current_time current_timestamp", nil, nil, Time, Never, Clock},
}

var documents = []entry{
	{"json", kinds{JSON}, nil, JSON, OnlyForNull, Fails},
	{"jsonb", kinds{JSON}, nil, JSONB, OnlyForNull, Fails},
	{"json_pretty", kinds{JSON, Text}, nil, JSON, Sometimes, Fails},
	{"json_extract jsonb_extract", kinds{JSON}, kinds{Path}, Any, Strict, Fails},
	{"json_type", kinds{JSON, Path}, nil, Text, Strict, Classifies | Fails},
	{"json_array_length", kinds{JSON, Path}, nil, Integer, Strict, Measures | Fails},
	{"json_valid", kinds{JSON, Integer}, nil, Truth, Sometimes, Classifies | Fails},
	{"json_error_position", kinds{JSON}, nil, Integer, OnlyForNull, 0},
	{"json_set json_insert json_replace json_array_insert", kinds{JSON}, kinds{Path, Any}, JSON, Sometimes, Fails},
	{"jsonb_set jsonb_insert jsonb_replace jsonb_array_insert", kinds{JSON}, kinds{Path, Any}, JSONB, Sometimes, Fails},
	{"json_remove", kinds{JSON}, kinds{Path}, JSON, Strict, Fails},
	{"jsonb_remove", kinds{JSON}, kinds{Path}, JSONB, Strict, Fails},
	{"json_patch", kinds{JSON, JSON}, nil, JSON, OnlyForNull, Fails},
	{"jsonb_patch", kinds{JSON, JSON}, nil, JSONB, OnlyForNull, Fails},
	{"json_quote", kinds{Any}, nil, JSON, Never, Fails},
	{"json_array", nil, kinds{Any}, JSON, Never, Fails},
	{"jsonb_array", nil, kinds{Any}, JSONB, Never, Fails},
	{"json_object", nil, kinds{Text, Any}, JSON, Never, Fails},
	{"jsonb_object", nil, kinds{Text, Any}, JSONB, Never, Fails},
}

var unsteady = []entry{
	{"random", nil, nil, Integer, Never, Random},
	{"randomblob", kinds{Integer}, nil, Blob, Never, Random},
	{"changes last_insert_rowid", nil, nil, Integer, Never, Session | LastWrite},
	{"total_changes", nil, nil, Integer, Never, Session},
}

func index(groups ...[]entry) map[string]*Function {
	table := map[string]*Function{}
	for _, group := range groups {
		for _, e := range group {
			for names := range strings.FieldsSeq(e.names) {
				synonyms := strings.Split(names, "=")
				f := &Function{Name: synonyms[0], Args: e.args, Rest: e.rest, Result: e.result, Nulls: e.nulls, Traits: e.traits}
				for _, name := range synonyms {
					table[name] = f
				}
			}
		}
	}
	return table
}
