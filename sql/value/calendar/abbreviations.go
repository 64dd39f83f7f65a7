package calendar

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// fixedAbbreviations lists those that PostgreSQL accepts by default, by minutes east of UTC.
var fixedAbbreviations = map[int]string{
	-600: "hst taht", -570: "mart", //nolint:misspell // Tahiti
	-540: "akst gamt", -480: "akdt pst",
	-420: "mst pdt", -360: "cst galt mdt",
	-300: "act cdt cot est pet", -240: "amt ast bot edt",
	-210: "nft nst", -180: "adt bra brt clst gft pmst pyst uyt wgt",
	-150: "ndt", -120: "brst fnt pmdt uyst wgst",
	-60: "azot egt fnst", 0: "azost egst gmt uct ut utc wet z zulu",
	60: "bst cet met mez wat wetdst", 120: "bdst cest cetdst eet ist mest mesz metdst sast",
	180: "eat eest eetdst fet idt", 210: "irt",
	240: "msd mut ret sct", 270: "aft",
	300: "must mvt pkt tft tjt uzt", 345: "npt",
	360: "almt bdt btt kgst pkst uzst xjt yekst", 390: "mmt",
	420: "almst cxt ict wast", 480: "awst bnt bort cct hkt myt pht wadt",
	525: "acwst", 540: "awsst jayt jst kst pwt ulast wdt",
	570: "acst cast", 600: "aest chut ddut kdt ligt mpt pgt trut yapt",
	630: "acdt acsst cadt lhst sadt", 660: "aedt aesst pont vut",
	720: "fjt gilt mht nzst nzt tvt wakt wft", 765: "chast",
	780: "fjst nzdt tot", 825: "chadt",
}

// daylightAbbreviations are those of the fixed that stand for daylight-saving time.
const daylightAbbreviations = `acdt acsst adt aedt aesst akdt almst awsst azost bdst brst bst cadt cdt cest cetdst chadt clst
	edt eest eetdst egst fjst fnst idt kdt kgst mdt mest mesz metdst msd must ndt nzdt pdt pkst pmdt pyst
	sadt ulast uyst uzst wadt wdt wetdst wgst yekst`

// movingAbbreviations have meant several offsets, so they follow a zone's history.
var movingAbbreviations = map[string]string{
	"America/Argentina/Buenos_Aires": "arst art", "America/Asuncion": "pyt", "America/Caracas": "vet",
	"America/Guyana": "gyt", "America/Santiago": "clt", "Antarctica/Davis": "davt",
	"Antarctica/Mawson": "mawt", "Asia/Anadyr": "anast anat", "Asia/Ashgabat": "tmt",
	"Asia/Baku": "azst azt", "Asia/Bishkek": "kgt", "Asia/Colombo": "lkt",
	"Asia/Irkutsk": "irkst irkt", "Asia/Kamchatka": "petst pett", "Asia/Krasnoyarsk": "krast krat",
	"Asia/Magadan": "magst magt", "Asia/Novosibirsk": "novst novt", "Asia/Omsk": "omsst omst",
	"Asia/Singapore": "sgt", "Asia/Tbilisi": "gest get", "Asia/Ulaanbaatar": "ulat",
	"Asia/Vladivostok": "vlast vlat", "Asia/Yakutsk": "yakst yakt", "Asia/Yekaterinburg": "yekt",
	"Asia/Yerevan": "amst", "Atlantic/Stanley": "fkst fkt", "Australia/Lord_Howe": "lhdt",
	"Europe/Moscow": "msk", "Europe/Volgograd": "volt", "Indian/Chagos": "iot",
	"Pacific/Easter": "easst east", "Pacific/Fakaofo": "tkt", "Pacific/Kiritimati": "lint",
	"Pacific/Kosrae": "kost", "Pacific/Niue": "nut", "Pacific/Rarotonga": "ckt",
}

var abbreviations = sync.OnceValue(func() map[string]func() *Zone {
	loaders := map[string]func() *Zone{}
	daylight := strings.Fields(daylightAbbreviations)
	for minutes, names := range fixedAbbreviations {
		for name := range strings.FieldsSeq(names) {
			zone := FixedZone(60 * minutes)
			zone.fixed.Daylight = slices.Contains(daylight, name)
			loaders[name] = func() *Zone { return zone }
		}
	}
	for zone, names := range movingAbbreviations {
		for name := range strings.FieldsSeq(names) {
			loaders[name] = sync.OnceValue(func() *Zone { return NamedZone(zone).restrictedTo(strings.ToUpper(name)) })
		}
	}
	return loaders
})

// Abbreviated returns the zone of a lower-case abbreviation, or nil.
func Abbreviated(name string) *Zone {
	if load, ok := abbreviations()[name]; ok {
		return load()
	}
	return nil
}

// Abbreviations returns what each abbreviation means at an instant, in alphabetical order.
func Abbreviations(instant int64) (rules []Rule) {
	for _, name := range slices.Sorted(maps.Keys(abbreviations())) {
		rule := Abbreviated(name).RuleAt(instant)
		rule.Abbreviation = strings.ToUpper(name)
		rules = append(rules, rule)
	}
	return rules
}

// restrictedTo returns a zone whose offset is always what an abbreviation last meant
// in z, or would first mean. If z never used the abbreviation, it returns z.
func (z *Zone) restrictedTo(abbreviation string) *Zone {
	restricted := *z
	for at := time.Date(1800, 1, 1, 0, 0, 0, 0, time.UTC); !at.IsZero() && at.Year() < 2038; {
		if name, offset := at.In(z.location).Zone(); name == abbreviation {
			restricted.meanings = append(restricted.meanings, meaning{at.Unix(), Rule{name, offset, at.In(z.location).IsDST()}})
		}
		_, at = at.In(z.location).ZoneBounds()
	}
	return &restricted
}

// meaning is the rule that an abbreviation has had since some second.
type meaning struct {
	since int64
	rule  Rule
}

func meaningAt(meanings []meaning, seconds int64) Rule {
	rule := meanings[0].rule
	for _, m := range meanings {
		if m.since <= seconds {
			rule = m.rule
		}
	}
	return rule
}
