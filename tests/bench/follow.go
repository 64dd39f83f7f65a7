package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// source is a PostgreSQL server with its default settings, but for wal_level.
type source struct {
	bin, dir, address string
}

// run runs one of PostgreSQL's programs, which refuse to be root.
func (s *source) run(ctx context.Context, program string, args ...string) (string, error) {
	words := append([]string{filepath.Join(s.bin, program)}, args...)
	if os.Getuid() == 0 {
		words = append([]string{"setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"}, words...)
	}
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir, command.Env = s.dir, []string{"PGDATA=" + filepath.Join(s.dir, "data"), "TZ=UTC", "PATH=" + os.Getenv("PATH")}
	return outputOf(command)
}

func outputOf(command *exec.Cmd) (string, error) {
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return string(output), nil
}

func (s *source) start(ctx context.Context) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.address = listener.Addr().String()
	if err := errors.Join(listener.Close(), os.Chmod(s.dir, 0o777)); err != nil {
		return err
	} else if _, err := s.run(ctx, "initdb", "--no-sync", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8"); err != nil {
		return err
	}
	options := fmt.Sprint("-c wal_level=logical -c listen_addresses=127.0.0.1 -c unix_socket_directories= -p ", listener.Addr().(*net.TCPAddr).Port)
	_, err = s.run(ctx, "pg_ctl", "-w", "-l", filepath.Join(s.dir, "log"), "-o", options, "start")
	return err
}

// following is a database at the source, and its namesake in Shoal.
type following struct {
	*contest
	server                    *source
	name, sourceURL, shoalURL string
	from, to                  *client
}

// runFollow measures shoal follow, on a source of its own.
func (c *contest) runFollow(ctx context.Context) (err error) {
	s := &source{bin: c.follow}
	if s.dir, err = os.MkdirTemp("", "shoal-source-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	if err := s.start(ctx); err != nil {
		return err
	}
	defer func() {
		_, stopped := s.run(context.WithoutCancel(ctx), "pg_ctl", "-m", "immediate", "stop")
		err = errors.Join(err, stopped)
	}()
	parts := map[string]func(*following, context.Context) error{"copy": (*following).firstCopy, "pgbench": (*following).underPgbench, "transaction": (*following).largeTransaction}
	for name := range strings.SplitSeq(c.followParts, ",") {
		if parts[name] == nil {
			return errors.New("-follow-parts are among: " + names(parts))
		}
		f := &following{contest: c, server: s, name: "bench_" + name}
		if err := f.measure(ctx, parts[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (f *following) measure(ctx context.Context, part func(*following, context.Context) error) (err error) {
	f.sourceURL, f.shoalURL = "postgres://postgres@"+f.server.address+"/"+f.name, strings.TrimSuffix(f.queryURL, "shoal")+f.name
	if _, err := f.server.run(ctx, "psql", "-Xc", "CREATE DATABASE "+f.name, "postgres://postgres@"+f.server.address+"/postgres"); err != nil {
		return err
	} else if err := f.shoal.drain(ctx, "CREATE DATABASE "+f.name); err != nil {
		return err
	}
	if f.from, err = connect(ctx, f.sourceURL, nil); err != nil {
		return err
	}
	defer f.from.Close()
	if f.to, err = connect(ctx, f.shoalURL, nil); err != nil {
		return err
	}
	defer f.to.Close()
	if err := part(f, ctx); err != nil {
		return err
	} else if _, err := f.command(ctx, "--verify"); err != nil {
		return err
	}
	return f.to.drain(ctx, "DROP SUBSCRIPTION "+f.name)
}

// command returns how long shoal follow takes, which is until the subscription has caught up.
func (f *following) command(ctx context.Context, flags ...string) (float64, error) {
	start, binary := time.Now(), cmp.Or(f.binary, filepath.Join(f.dir, "shoal"))
	_, err := outputOf(exec.CommandContext(ctx, binary, append([]string{"follow", f.sourceURL, "--url", f.shoalURL}, flags...)...))
	return time.Since(start).Seconds(), err
}

// firstCopy gives the pipe the same tables, with their primary keys.
func (f *following) firstCopy(ctx context.Context) error {
	tables, err := f.duck.tables(ctx)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if err := cmp.Or(f.from.drain(ctx, t.create), f.to.drain(ctx, t.create), f.from.copyFrom(ctx, t.name, f.data.csvPath(t.name))); err != nil {
			return err
		}
	}
	for _, k := range tpchKeys {
		key := "ALTER TABLE " + k.table + " ADD PRIMARY KEY (" + k.primary + ")"
		if err := cmp.Or(f.from.drain(ctx, key), f.to.drain(ctx, key)); err != nil {
			return err
		}
	}
	if err := cmp.Or(f.from.drain(ctx, "VACUUM ANALYZE"), f.from.drain(ctx, "CHECKPOINT")); err != nil {
		return err
	}
	start := time.Now()
	for _, t := range tables {
		if err := f.pipe(ctx, t.name); err != nil {
			return err
		}
	}
	piped := time.Since(start).Seconds()
	for _, t := range tables {
		if err := f.to.drain(ctx, "DROP TABLE "+t.name); err != nil {
			return err
		}
	}
	followed, err := f.command(ctx)
	fmt.Printf("first copy: shoal follow %.2f s, COPY TO into COPY FROM %.2f s, ratio %.2f\n", followed, piped, followed/piped)
	return err
}

func (f *following) pipe(ctx context.Context, table string) error {
	input, output := io.Pipe()
	defer input.Close()
	go func() {
		buffer := bufio.NewWriterSize(output, 256<<10)
		_, err := f.from.conn.CopyTo(ctx, buffer, "COPY "+table+" TO STDOUT")
		output.CloseWithError(cmp.Or(err, buffer.Flush()))
	}()
	_, err := f.to.conn.CopyFrom(ctx, input, "COPY "+table+" FROM STDIN")
	return err
}

// largeTransaction is meant for a small -memory.
func (f *following) largeTransaction(ctx context.Context) error {
	if err := f.from.drain(ctx, "CREATE TABLE large (id bigint PRIMARY KEY, n int, label text)"); err != nil {
		return err
	} else if _, err := f.command(ctx); err != nil {
		return err
	}
	rows := int(5_000_000 * f.scale)
	for _, statement := range []string{fmt.Sprintf("INSERT INTO large SELECT i, 0, md5(i::text) FROM generate_series(1, %d) i", rows), "UPDATE large SET n = 1"} {
		if err := f.from.drain(ctx, statement); err != nil {
			return err
		}
		seconds, err := f.command(ctx)
		if err != nil {
			return err
		}
		fmt.Printf("one %s of %d rows: applied in %.1f s\n", strings.Fields(statement)[0], rows, seconds)
	}
	return nil
}

var transactionRate = regexp.MustCompile(`tps = ([\d.]+)`)

func (f *following) pgbench(ctx context.Context, length time.Duration, flags ...string) (rate float64, _ error) {
	output, err := f.server.run(ctx, "pgbench", append(flags, "-n", "-c", "4", "-T", fmt.Sprint(max(int(length.Seconds()), 1)), f.sourceURL)...)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(transactionRate.FindStringSubmatch(output)[1], 64)
}

func (f *following) underPgbench(ctx context.Context) error {
	if _, err := f.server.run(ctx, "pgbench", "-iq", "-s", fmt.Sprint(max(int(10*f.scale), 1)), f.sourceURL); err != nil {
		return err
	} else if err := f.from.drain(ctx, "ALTER TABLE pgbench_history REPLICA IDENTITY FULL"); err != nil {
		return err
	} else if _, err := f.command(ctx); err != nil {
		return err
	} else if err := f.to.drain(ctx, "ALTER SUBSCRIPTION "+f.name+" DISABLE"); err != nil {
		return err
	}
	backlog := min(f.followFor, 30*time.Second).Truncate(time.Second)
	full, err := f.pgbench(ctx, backlog)
	if err != nil {
		return err
	}
	seconds, err := f.command(ctx)
	if err != nil {
		return err
	}
	fmt.Printf("backlog: %v of pgbench at its full %.0f a second, applied in %.1f s, %.1f times as fast\n", backlog, full, seconds, backlog.Seconds()/seconds)

	ended := make(chan error, 1)
	go func() {
		_, err := f.pgbench(ctx, f.followFor, "-R", fmt.Sprintf("%.0f", full/2))
		ended <- err
	}()
	lags, err := f.watchLag(ctx, ended)
	if err != nil {
		return err
	}
	slices.Sort(lags)
	fmt.Printf("lag at %.0f a second, over %d queries that all balanced: median %.2f s, p99 %.2f s, worst %.2f s\n",
		full/2, len(lags), lags[len(lags)/2], lags[len(lags)*99/100], lags[len(lags)-1])
	return f.compareScans(ctx)
}

// watchLag returns the age of the newest transaction that each query has seen, which owes nothing to Shoal's own account of its lag.
func (f *following) watchLag(ctx context.Context, ended <-chan error) (lags []float64, _ error) {
	const query = `SELECT extract(epoch FROM max(mtime))::text, (SELECT sum(abalance) FROM pgbench_accounts), (SELECT sum(tbalance) FROM pgbench_tellers),
		(SELECT sum(bbalance) FROM pgbench_branches) FROM pgbench_history`
	start := time.Now()
	for {
		select {
		case err := <-ended:
			return lags, err
		case <-time.After(100 * time.Millisecond):
		}
		asked := time.Now()
		rows, err := f.to.rows(ctx, query)
		if err != nil {
			return nil, err
		} else if r := rows[0]; r[1].text != r[2].text || r[2].text != r[3].text {
			return nil, fmt.Errorf("the balances are %s, %s and %s", r[1].text, r[2].text, r[3].text)
		}
		newest, err := strconv.ParseFloat(rows[0][0].text, 64)
		if err != nil {
			return nil, err
		}
		lags = append(lags, min(float64(asked.UnixMicro())/1e6-newest, asked.Sub(start).Seconds()))
	}
}

func (f *following) compareScans(ctx context.Context) error {
	if _, err := f.command(ctx); err != nil {
		return err
	} else if err := f.to.drain(ctx, "CREATE TABLE fresh AS TABLE pgbench_accounts"); err != nil {
		return err
	}
	scan := func(table string) runner {
		return quantile(f.timed(ctx, f.to, "SELECT bid, count(*), sum(abalance) FROM "+table+" GROUP BY bid"), 21, 0.5)
	}
	times, err := f.interleave(scan("pgbench_accounts"), scan("fresh"))
	if err == nil {
		fmt.Printf("scan: followed %.2f ms, a fresh copy %.2f ms, ratio %.2f\n", times[0], times[1], times[0]/times[1])
	}
	return err
}
