package sandbox

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // A zone's name must be known on a machine without the system's list too.

	"modernc.org/libc"
	lib "modernc.org/sqlite/lib"
)

// pinZone has 'localtime' and 'utc' use the zone of their connection, so that a verdict does not
// depend on the machine. SQLite's test interface is its only hook for that, and is process-wide.
func pinZone(tls *libc.TLS) {
	const useCallback = int32(2)
	arguments := tls.Alloc(32)
	defer tls.Free(32)
	lib.Xsqlite3_test_control(tls, lib.SQLITE_TESTCTRL_LOCALTIME_FAULT, libc.VaList(arguments, useCallback, callback(localTime)))
}

func localTime(tls *libc.TLS, seconds, out uintptr) int32 {
	t := time.Unix(int64(*at[lib.Ttime_t](seconds)), 0) //nolint:unconvert // The type depends on the platform.
	// Other users of SQLite in the process keep the machine's zone.
	if threadOf(tls) != nil {
		t = t.In(connOf(tls).readZone())
	}
	*at[lib.Ttm](out) = lib.Ttm{
		Ftm_year: int32(t.Year() - 1900), Ftm_mon: int32(t.Month() - 1), Ftm_mday: int32(t.Day()),
		Ftm_hour: int32(t.Hour()), Ftm_min: int32(t.Minute()), Ftm_sec: int32(t.Second()),
	}
	return 0
}

var (
	zones          sync.Map // From a name to its *time.Location.
	errUnknownZone = errors.New("unknown time zone")
)

// LoadZone reads a value for TZ: a name such as Europe/Paris, or a POSIX rule such as EST5EDT,M3.2.0,M11.1.0.
func LoadZone(name string) (*time.Location, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*time.Location), nil
	}
	// Go reads "" and "Local" as zones of its own, and the system's list has the machine's under "localtime".
	if name == "" || strings.EqualFold(name, "Local") || strings.EqualFold(name, "localtime") {
		return nil, errUnknownZone
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		zone, err = zoneByRule(name)
	}
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}

// zoneByRule reads a POSIX rule. Go does so only at the end of a zone file (RFC 8536), so it is given one
// with no transitions and a single period, named "?", which applies only if the rule is not understood.
func zoneByRule(rule string) (*time.Location, error) {
	const periods, nameBytes = 1, 2
	header := slices.Concat([]byte("TZif2"), make([]byte, 31), []byte{0, 0, 0, periods, 0, 0, 0, nameBytes})
	block := slices.Concat(header, make([]byte, 6), []byte("?\x00"))
	zone, err := time.LoadLocationFromTZData(rule, slices.Concat(block, block, []byte("\n"+rule+"\n")))
	if err != nil {
		return nil, errUnknownZone
	}
	if period, _ := time.Unix(0, 0).In(zone).Zone(); period == "?" {
		return nil, errUnknownZone
	}
	return zone, nil
}
