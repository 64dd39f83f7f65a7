package workbook

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// meaning is what a format makes of a number.
type meaning string

const (
	quantity  meaning = ""
	date      meaning = "date"
	timestamp meaning = "timestamp"
	clock     meaning = "clock"
)

// labelFormats changes the open workbook, so that a date or a time is shown as its meaning followed
// by digits, and any other number without a format.
func labelFormats(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	codes := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	styles, labels := len(book.Styles.CellXfs.Xf), map[meaning]*int{quantity: new(-1)}
	for _, m := range []meaning{date, timestamp, clock} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(`"` + string(m) + `"0`)})
		if err != nil {
			return err
		}
		labels[m] = book.Styles.CellXfs.Xf[style].NumFmtID
	}
	for i := range styles {
		style := &book.Styles.CellXfs.Xf[i]
		if style.NumFmtID == nil {
			continue
		}
		m := builtInMeaning(*style.NumFmtID)
		if code, custom := codes[*style.NumFmtID]; custom {
			m = meaningOf(code)
		}
		style.NumFmtID = labels[m]
	}
	return nil
}

// builtInMeaning knows the formats that have only a number, those of East Asia and Thailand among them.
func builtInMeaning(id int) meaning {
	switch {
	case id == 22, id == 77:
		return timestamp
	case id >= 18 && id <= 21, id == 32, id == 33, id >= 45 && id <= 47, id == 75, id == 76, id >= 78 && id <= 80:
		return clock
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 74, id == 81:
		return date
	}
	return quantity
}

var (
	elapsed = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// ornament is text, padding, a colour, a locale, or the fraction of a second.
	ornament = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|standard|[.,]0+`)
)

func meaningOf(code string) meaning {
	code = ornament.ReplaceAllString(elapsed.ReplaceAllString(strings.ToLower(code), "h"), "")
	switch hasClock := strings.ContainsAny(code, "hs"); {
	case strings.ContainsAny(code, "0#?"):
		return quantity
	case hasClock && strings.ContainsAny(code, "yd"):
		return timestamp
	case hasClock:
		return clock
	case strings.ContainsAny(code, "ymd"):
		return date
	}
	return quantity
}

// spell returns a cell's text. What is shown just as it is stored is text already, or a plain number.
func (s *Sheet) spell(stored, shown string) string {
	if stored == shown {
		return stored
	} else if shown == "TRUE" || shown == "FALSE" {
		return shown
	}
	number, err := strconv.ParseFloat(stored, 64)
	const lastDay = 2958465 // 9999-12-31
	switch m := meaning(strings.TrimRight(shown, "0123456789")); {
	case err != nil:
		return stored
	case number >= 0 && number < lastDay+1 && (m == date || m == timestamp || m == clock):
		return s.spellSerial(number, m)
	case !strings.ContainsAny(stored, ".eE"):
		return stored
	}
	// Excel writes 1.1 as 1.1000000000000001. The shortest digits that give the same float are what was typed.
	return strconv.FormatFloat(number, 'f', -1, 64)
}

// spellSerial spells a count of days to the millisecond, which is all that Excel keeps.
func (s *Sheet) spellSerial(serial float64, m meaning) string {
	const millisPerDay = 24 * 60 * 60 * 1000
	millis := int64(math.Round(serial * millisPerDay))
	days, within := millis/millisPerDay, millis%millisPerDay
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if s.from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days <= 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900
	}
	moment := epoch.AddDate(0, 0, int(days)).Add(time.Duration(within) * time.Millisecond)
	switch {
	case m == clock, days == 0 && !s.from1904:
		return fmt.Sprintf("%02d", millis/time.Hour.Milliseconds()) + moment.Format(":04:05.999")
	case m == date && within == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateTime + ".999")
}
