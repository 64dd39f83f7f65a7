package main

import (
	"fmt"
	"io"
	"log/slog"
)

type logOptions struct {
	format string
	level  slog.Level
}

func (o logOptions) open(output io.Writer) (*slog.Logger, error) {
	options := &slog.HandlerOptions{Level: o.level}
	switch o.format {
	case "text":
		return slog.New(slog.NewTextHandler(output, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(output, options)), nil
	default:
		return nil, fmt.Errorf("--log-format is text or json, not %q", o.format)
	}
}
