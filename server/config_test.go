package server

import (
	"fmt"
	"strings"
	"testing"
)

func TestExposure(t *testing.T) {
	const public = "0.0.0.0:5432"
	for _, c := range []struct {
		config   Config
		password bool
		want     string
	}{
		{Config{}, false, "<nil>"},
		{Config{Listen: "[::1]:5432"}, false, "<nil>"},
		{Config{Listen: public}, true, "--advertise"},
		{Config{Listen: public, Advertise: "db"}, false, "--password-file"},
		{Config{HTTPListen: ":9432"}, false, "--password-file"},
		{Config{Listen: public, Advertise: "db"}, true, "--tls-cert"},
		{Config{Listen: public, Advertise: "db", AllowPlaintext: true}, true, "<nil>"},
		{Config{Listen: public, Advertise: "db", Certificate: &Certificate{}}, true, "<nil>"},
		{Config{HTTPListen: ":9432", Profiling: true}, true, "--pprof"},
	} {
		c.config.Store = "unopened"
		config, err := c.config.withDefaults()
		if err == nil {
			err = config.checkExposure(c.password)
		}
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v, want %s", c.config, err, c.want)
		}
	}
}
