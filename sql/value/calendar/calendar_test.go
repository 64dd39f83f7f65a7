package calendar

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestCivilAgreesWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		date := rapid.Int64Range(JulianEpoch, lastDate).Draw(t, "date")
		want := time.Unix(date*86400, 0).UTC()
		year, month, day := Civil(date)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || Date(year, month, day) != date {
			t.Fatalf("got %d-%d-%d for %s", year, month, day, want)
		}
		isoYear, week := ISOWeek(date)
		if wantYear, wantWeek := want.ISOWeek(); isoYear != wantYear || week != wantWeek || Weekday(date) != int(want.Weekday()) {
			t.Fatalf("got day %d of week %d of %d for %s", Weekday(date), week, isoYear, want)
		}
		if last := want.AddDate(0, 1, -day).Day(); MonthLength(year, month) != last {
			t.Fatalf("got %d days in the month of %s", MonthLength(year, month), want)
		}
	})
}

func TestWallClocksAroundChanges(t *testing.T) {
	for _, c := range []struct {
		zone, wall string
		minutes    int
	}{
		{"america/new_york", "2023-03-12 01:59", -300},
		{"America/New_York", "2023-03-12 02:30", -300}, // skipped
		{"America/New_York", "2023-03-12 03:00", -240},
		{"America/New_York", "2023-11-05 00:59", -240},
		{"America/New_York", "2023-11-05 01:30", -300}, // shown twice
		{"UTC+3", "2023-07-01 12:00", -180},
		{"AAA3BBB,M10.1.0,M3.3.0", "2023-01-01 12:00", -120},
		{"abc-2def", "0029-03-11 07:49", 180},
		{"MSK", "2010-07-01 12:00", 180},
		{"MSK", "2011-03-27 02:30", 240},
		{"EDT", "2023-01-01 12:00", -240},
	} {
		zone, err := FindZone(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		wall, _ := time.Parse("2006-01-02 15:04", c.wall)
		if got := zone.WallOffset(Split(wall.UnixMicro())); got != 60*c.minutes {
			t.Errorf("%s in %s is at %d minutes, want %d", c.wall, c.zone, got/60, c.minutes)
		}
	}
}

func TestSessionZoneNames(t *testing.T) {
	for setting, want := range map[string]string{
		"europe/paris": "Europe/Paris", "utc": "UTC", "5": "<+05>-05", "-3.5": "<-03:30>+03:30", "utc+3": "UTC+3", "Mars/Olympus": "", "NaN": "", "": "",
	} {
		zone, err := SessionZone(setting)
		if (err != nil) != (want == "") || err == nil && zone.Name() != want {
			t.Errorf("%q gives %v, %v; want %q", setting, zone, err, want)
			continue
		}
		if again, _ := SessionZone(want); err == nil && again.RuleAt(0) != zone.RuleAt(0) {
			t.Errorf("the name %q does not lead back to its zone", want)
		}
	}
}
