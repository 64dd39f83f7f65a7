package web

import (
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
)

var formats = template.FuncMap{
	"count": formatCount, "bytes": formatBytes, "duration": formatDuration, "percent": percent, "brief": brief,
	"waits": func(names []string) string { return strings.ReplaceAll(strings.Join(names, ", "), "_", " ") },
	"clock": func(t time.Time) string { return t.UTC().Format(time.DateTime) },
}

// formatCount groups digits in threes.
func formatCount(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func formatBytes(n int64) string {
	size, units := float64(n), []string{"B", "kB", "MB", "GB", "TB", "PB"}
	if n < 1000 {
		return fmt.Sprint(n, " B")
	}
	for size >= 1000 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}

func formatDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < 100*time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// percent returns the width of a bar.
func percent(part, whole int64) string {
	return fmt.Sprintf("%.1f%%", min(100*float64(part)/float64(max(whole, 1)), 100))
}

// brief returns the start of a statement, on one line.
func brief(text string) string {
	const most = 200
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return string(letters)
}
