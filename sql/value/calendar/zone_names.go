package calendar

import (
	"archive/zip"
	_ "embed" // for the zone database
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// zoneinfo is the IANA time zone database (public domain), as update-zones
// packs it. The host's own is never read, so that all nodes agree.
//
//go:embed zoneinfo.zip
var zoneinfo string

// database holds a loader for each zone, under its name in lower case.
var database = sync.OnceValue(func() map[string]func() *Zone {
	archive := must(zip.NewReader(strings.NewReader(zoneinfo), int64(len(zoneinfo))))
	loaders := map[string]func() *Zone{}
	for _, file := range archive.File {
		loaders[strings.ToLower(file.Name)] = sync.OnceValue(func() *Zone {
			return loadZone(file.Name, must(fs.ReadFile(archive, file.Name)))
		})
	}
	return loaders
})

func must[T any](value T, err error) T {
	if err != nil {
		panic("calendar: the zone database is damaged: " + err.Error())
	}
	return value
}

func loadZone(name string, tzif []byte) *Zone {
	zone := &Zone{name: name, location: must(time.LoadLocationFromTZData(name, tzif))}
	if start, end := time.Unix(0, 0).In(zone.location).ZoneBounds(); start.IsZero() && end.IsZero() {
		zone.fixed, zone.location = zone.RuleAt(0), nil
	}
	return zone
}

// NamedZone returns the zone that a name from the database or a POSIX rule
// such as EST5EDT or UTC+3 describes, or nil.
func NamedZone(name string) *Zone {
	if load, ok := database()[strings.ToLower(name)]; ok {
		return load()
	}
	return posixZone(strings.ToUpper(name))
}

// Zones returns every zone of the database, by name.
func Zones() (zones []*Zone) {
	for _, name := range slices.Sorted(maps.Keys(database())) {
		zones = append(zones, database()[name]())
	}
	return zones
}

// FindZone resolves what AT TIME ZONE accepts: an abbreviation, or else a name.
func FindZone(name string) (*Zone, error) {
	if zone := Abbreviated(strings.ToLower(name)); zone != nil {
		return zone, nil
	}
	if zone := NamedZone(name); zone != nil {
		return zone, nil
	}
	return nil, UnknownZone(name)
}

// UnknownZone is the error for a name that no zone has.
func UnknownZone(name string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// SessionZone resolves a value of the TimeZone setting: hours east of UTC, or a name.
func SessionZone(setting string) (*Zone, error) {
	const maxHours = 7 * 24
	if setting == UTC.name {
		return UTC, nil
	}
	if hours, err := strconv.ParseFloat(setting, 64); err == nil && math.Abs(hours) < maxHours {
		return FixedZone(int(hours * 3600)), nil
	}
	if zone := NamedZone(setting); zone != nil {
		return zone, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, setting)
}

// ZoneOf returns the session's zone. SET has checked it with SessionZone.
func ZoneOf(values *settings.Values) *Zone {
	if recent := recentZone.Load(); recent != nil && recent.name == values.TimeZone {
		return recent
	}
	zone, err := SessionZone(values.TimeZone)
	if err != nil {
		panic(err)
	}
	if zone != UTC {
		recentZone.Store(zone)
	}
	return zone
}

var recentZone atomic.Pointer[Zone]

const (
	posixName   = `(<[^<>]*>|[^-+,0-9<]*)`
	posixOffset = `([-+]?0*\d{1,3}(?::[0-5]?\d(?::(?:60|[0-5]?\d))?)?)`
	posixChange = `,(?:J?\d+|M\d+\.[1-5]\.[0-6])(?:/[-+]?[\d:]+)?`
)

var posixRule = regexp.MustCompile(`^` + posixName + posixOffset + `(?:(<[^<>]+>|[^-+,0-9<]+)` + posixOffset + `?(` + posixChange + posixChange + `)?)?$`)

// secondsEast reads an offset of a POSIX rule, which counts westwards and must be less than a week.
func secondsEast(offset string) (seconds int, valid bool) {
	unit := 3600
	for field := range strings.SplitSeq(strings.TrimLeft(offset, "+-"), ":") {
		n, _ := strconv.Atoi(field)
		seconds, unit = seconds+n*unit, unit/60
	}
	valid = seconds < 7*24*3600
	if !strings.HasPrefix(offset, "-") {
		seconds = -seconds
	}
	return seconds, valid
}

func posixZone(rule string) *Zone {
	parts := posixRule.FindStringSubmatch(rule)
	if parts == nil {
		return nil
	}
	standard, offset, daylight := strings.Trim(parts[1], "<>"), parts[2], strings.Trim(parts[3], "<>")
	seconds, valid := secondsEast(offset)
	_, daylightValid := secondsEast(parts[4])
	// A colon goes on with the offset unless that has its seconds.
	if !valid || !daylightValid || strings.HasPrefix(parts[3], ":") && strings.Count(offset, ":") < 2 {
		return nil
	}
	if daylight == "" {
		return &Zone{name: rule, fixed: Rule{Abbreviation: standard, Offset: seconds}}
	}
	// Package time evaluates such a rule only as the footer of a zone file.
	header := append([]byte("TZif2"), make([]byte, 15+6*4)...)
	tzif := append(slices.Clone(header), header[:len(header)-8]...)
	tzif = append(tzif, 0, 0, 0, 1, 0, 0, 0, 1) // one rule, with a name of one byte
	tzif = append(binary.BigEndian.AppendUint32(tzif, uint32(seconds)), 0, 0, 0)
	tzif = fmt.Appendf(tzif, "\n<%s>%s<%s>%s%s\n", standard, offset, daylight, parts[4], parts[5])
	return &Zone{name: rule, cyclic: true, location: must(time.LoadLocationFromTZData(rule, tzif))}
}
