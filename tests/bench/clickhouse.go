package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
)

// clickHouseDriver answers each line of SQL with a line of JSON. It times the query itself, so the pipe does not count.
const clickHouseDriver = `
const session = new (require("chdb").Session)(process.argv[1]);
require("readline").createInterface({input: process.stdin}).on("line", sql => {
	const start = performance.now();
	try {
		const rows = session.query(sql, "TSV");
		console.log(JSON.stringify({rows, ms: performance.now() - start}));
	} catch (e) {
		console.log(JSON.stringify({error: String(e)}));
	}
}).on("close", () => session.close());`

// clickHouse is its makers' npm package chdb, in a process of Node.
type clickHouse struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
}

// startClickHouse returns nil if Node cannot find the package.
func startClickHouse(ctx context.Context, dir string) (_ *clickHouse, err error) {
	if installed := exec.CommandContext(ctx, "node", "-e", `require.resolve("chdb")`).Run() == nil; !installed {
		return nil, nil
	}
	c := &clickHouse{process: exec.CommandContext(ctx, "node", "-e", clickHouseDriver, dir)}
	c.process.Stderr = os.Stderr
	if c.in, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.out = json.NewDecoder(out)
	return c, c.process.Start()
}

func (c *clickHouse) Close() {
	c.in.Close()
	_ = c.process.Wait() // all that it had to say has been read
}

// run takes one line of SQL, and returns its rows and milliseconds.
func (c *clickHouse) run(text string) (rows []row, ms float64, _ error) {
	var reply struct {
		Rows, Error string
		MS          float64
	}
	_, err := fmt.Fprintln(c.in, text)
	if err := cmp.Or(err, c.out.Decode(&reply)); err != nil {
		return nil, 0, err
	} else if reply.Error != "" {
		return nil, 0, errors.New(reply.Error)
	}
	for line := range strings.Lines(reply.Rows) {
		var r row
		for value := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\t") {
			r = append(r, cell{text: value, null: value == `\N`})
		}
		rows = append(rows, r)
	}
	return rows, reply.MS, nil
}

func (c *clickHouse) timed(text string) runner {
	return func() (float64, error) {
		_, ms, err := c.run(text)
		return ms, err
	}
}
