package server_test

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	chromium    = flag.String("chromium", "", "the `program` in which to test the console; without it that test is skipped")
	screenshots = flag.String("screenshots", "", "leave pictures of the console in this `folder`")
)

// browser is one tab of headless Chromium, driven by the DevTools protocol over a pair of pipes.
type browser struct {
	t        *testing.T
	commands io.Writer
	replies  *bufio.Reader
	session  string
	sent     int
	// complaints has what the browser has logged as errors, such as a breach of the content security policy.
	complaints []string
}

type fields = map[string]any

// startBrowser returns one that trusts just a certificate.
func startBrowser(t *testing.T, trusted *x509.Certificate) *browser {
	key := sha256.Sum256(trusted.RawSubjectPublicKeyInfo)
	profile := must(os.MkdirTemp("", "shoal-chromium-"))
	command := exec.Command(*chromium, append(strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --no-proxy-server --hide-scrollbars --remote-debugging-pipe`),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+profile,
		"--ignore-certificate-errors-spki-list="+base64.StdEncoding.EncodeToString(key[:]))...)
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox") // it does not start as root otherwise
	}
	theirInput, commands, err := os.Pipe()
	replies, theirOutput, otherErr := os.Pipe()
	command.ExtraFiles = []*os.File{theirInput, theirOutput}
	if err := errors.Join(err, otherErr, command.Start(), theirInput.Close(), theirOutput.Close(), replies.SetDeadline(time.Now().Add(5*time.Minute))); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// It exits when its pipe is closed. Its helpers may write to the profile for a moment more.
		_ = errors.Join(commands.Close(), command.Wait(), replies.Close(), os.RemoveAll(profile))
	})
	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", fields{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", fields{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Log.enable", fields{}, nil)
	b.call("Runtime.enable", fields{}, nil)
	return b
}

// call sends a command, and decodes its result unless into is nil.
func (b *browser) call(method string, parameters fields, into any) {
	b.t.Helper()
	b.sent++
	command := fields{"id": b.sent, "method": method, "params": parameters}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	must(b.commands.Write(append(must(json.Marshal(command)), 0)))
	for {
		text := bytes.TrimSuffix(must(b.replies.ReadBytes(0)), []byte{0})
		var reply struct {
			ID            int
			Method        string
			Result, Error json.RawMessage
		}
		err := json.Unmarshal(text, &reply)
		if reply.ID == b.sent && reply.Error == nil && into != nil {
			err = json.Unmarshal(reply.Result, into)
		}
		switch {
		case err != nil || reply.Error != nil:
			b.t.Fatalf("%s: %v %s", method, err, reply.Error)
		case reply.ID == b.sent:
			return
		case reply.Method == "Runtime.exceptionThrown" || reply.Method == "Log.entryAdded" && bytes.Contains(text, []byte(`"level":"error"`)):
			b.complaints = append(b.complaints, string(text))
		}
	}
}

// evaluate returns the value of some JavaScript as text, or its exception. In it, $ is querySelector.
func (b *browser) evaluate(script string) string {
	b.t.Helper()
	var reply struct {
		Result struct {
			Value       any
			Description string
		}
	}
	b.call("Runtime.evaluate", fields{"expression": "{ const $ = s => document.querySelector(s); " + script + " }", "returnByValue": true}, &reply)
	if reply.Result.Value == nil {
		return reply.Result.Description
	}
	return fmt.Sprint(reply.Result.Value)
}

func (b *browser) expect(script, want string) {
	b.t.Helper()
	if got := b.evaluate(script); got != want {
		b.t.Errorf("on %s: %s\n got: %s\nwant: %s", b.evaluate("location.href"), script, got, want)
	}
}

// await returns once a condition holds.
func (b *browser) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); b.evaluate(condition) != "true"; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("%s is still %s, on\n%s", condition, b.evaluate(condition), b.evaluate("document.body.innerText"))
		}
	}
}

// follow runs JavaScript that leaves the page, and waits for the next.
func (b *browser) follow(script string) {
	b.t.Helper()
	b.evaluate("window.left = true; " + script)
	b.await("!window.left && document.readyState == 'complete'")
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.evaluate("window.left = true")
	b.call("Page.navigate", fields{"url": url}, nil)
	b.await("!window.left && document.readyState == 'complete'")
}

// screen is a device's.
type screen struct {
	name          string
	width, height int
}

func (b *browser) resize(s screen) {
	b.call("Emulation.setDeviceMetricsOverride", fields{
		"width": s.width, "height": s.height, "screenWidth": s.width, "screenHeight": s.height,
		"deviceScaleFactor": 1, "mobile": s.width < s.height,
	}, nil)
}

// photograph saves what is on the screen, if pictures are wanted.
func (b *browser) photograph(name string) {
	if *screenshots == "" {
		return
	}
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", fields{}, &picture)
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o666); err != nil {
		b.t.Fatal(err)
	}
}
