package auth

import "testing"

// PostgreSQL 17 made these verifiers.
func TestPasswordsArePreparedAsInPostgreSQL(t *testing.T) {
	for password, verifier := range map[string]string{
		"a\u200bb":           "SCRAM-SHA-256$4096:PCeEuJbj6DV77J2uUrJrjg==$TYSB7Hov1YkF5LHN2l/bzEIActjLlLGTvE6glidJnmc=:waiwmkBhtqm2E1TUlFJ+/lEsH08gkYs1Rbqvv+kdF0A=",
		"\u00ad":             "SCRAM-SHA-256$4096:nnGq0hVGHV88Sbvk7+oH0A==$LorpaIbWxhqkf2YCzGBsm6qJCWZyqBXscf/KSXq4RkI=:dnnMGdbjwrmvMpnWmKjusYkZKfL2hQwhBiQM7kFFbhY=",
		"x\u2168\u00a0":      "SCRAM-SHA-256$4096:yrd0OfMkPJ949G/e/ytKqQ==$RWc8Uu8JeD1WxfhWw31B+KcLA1VjWqj7lWbPw847QKI=:4k4SRScGGLdxzEA/lK4VIBzRGuY/dks3ZguFiVwsr4w=",
		"\ufe70\u0627":       "SCRAM-SHA-256$4096:2j9wWw7QxN6hKI2CEwf3/g==$11Bg4x8DLtfdNDHzn32/Q9D9Ibd92xunYLti52ljc2g=:y+yPKEIk4GiDAKRQ006rHBeX6+QJqM5E+/wISHLGpO8=",
		"\u0340e":            "SCRAM-SHA-256$4096:YgKdwDU2t7cjGAMfMGMKBg==$DEoGMdfMqYFxHFO7UxkiCWY9avn9HKTnOo4ZUp2BiRc=:+/aiqemH6wdeGR5fD59I2DqNriJLuLEr3qVexe8Rp2E=",
		"\u0627\u2100\u0627": "SCRAM-SHA-256$4096:xiA7VPfa3CdnbdbRF93TvA==$j8S4eeLHTyivpisZWHvWs3BkWJ0bpsxHAYxyish3XLw=:i/6cA2p05E8fQHL5Nl0J0Ad+wBCRTW8ugZpvpvSsIbw=",
		"\U0001f100x":        "SCRAM-SHA-256$4096:Utso3Pj0lazHpDzpUiJpqQ==$YddJgCTUxib6ElMCA6SEnxCJOoeYQ2EltCEd6mHljNU=:8xSVrLbb/6cDz8G0SMbMxRxPW4a+qCZWS/F89zG7qJg=",
	} {
		if !parseVerifier(verifier).matches(password) {
			t.Errorf("%+q is prepared as %+q, which PostgreSQL's verifier does not match", password, saslprep(password))
		}
	}
}
