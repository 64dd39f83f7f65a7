package csv

import (
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

var refusedOptions = []struct {
	direction Direction
	options   string
	want      sqlerr.Code
}{
	{From, "colour=red", "42601"},
	{From, "null=a null=b", "42601"},
	{From, "format=json", "22023"},
	{From, "delimiter=ab", "0A000"},
	{From, "delimiter=n", "22023"},
	{From, "quote=x", "0A000"},
	{From, "format=csv quote=,", "22023"},
	{From, "format=csv null=a,b", "22023"},
	{From, `format=csv null="`, "22023"},
	{From, "format=csv default=a,b", "0A000"},
	{From, "null=a default=a", "0A000"},
	{From, "header=maybe", "42601"},
	{From, "format=csv force_quote=*", "0A000"},
	{From, "format=csv force_null=s", "22023"},
	{From, "format=csv force_null=(s,s)", "42701"},
	{From, "format=binary delimiter=,", "42601"},
	{From, "format=binary header=on", "0A000"},
	{From, "encoding=klingon", "22023"},
	{From, "encoding=mule_internal", "42883"},
	{From, "on_error=retry", "22023"},
	{From, "format=binary on_error=ignore", "42601"},
	{To, "header=match", "0A000"},
	{To, "default=d", "0A000"},
	{To, "freeze=on", "22023"},
	{To, "format=csv force_not_null=(s)", "22023"},
}

func TestRefusedOptions(t *testing.T) {
	for _, test := range refusedOptions {
		if _, err := NewFormat(test.direction, testColumns, options(test.options)); !sqlerr.Is(err, test.want) {
			t.Errorf("%s (%s): got %v, want %s", test.direction, test.options, sqlerr.From(err), test.want)
		}
	}
}
