//go:build thirdparty

package reports

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "save pictures of the page in this `folder`")

// A browser fails its test on any request but that for the page, and on any error in the page.
type browser struct {
	t   testing.TB
	ctx context.Context
}

func startBrowser(t testing.TB) *browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var lock sync.Mutex
	var faults []string
	t.Cleanup(func() {
		closeTab()
		stop()
		lock.Lock()
		defer lock.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	must(t, chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			if url := event.Request.URL; !strings.HasSuffix(url, "/page.html") && !strings.HasPrefix(url, "data:") {
				faults = append(faults, "a request for "+url)
			}
		case *runtime.EventExceptionThrown:
			faults = append(faults, "an exception: "+event.ExceptionDetails.Exception.Description)
		case *cdplog.EventEntryAdded:
			faults = append(faults, "in the console: "+event.Entry.Text)
		}
	}))
	return &browser{t, ctx}
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	must(b.t, chromedp.Do(ctx, actions...))
}

func (b *browser) open(page string, scripts bool) {
	name := filepath.Join(b.t.TempDir(), "page.html")
	must(b.t, os.WriteFile(name, []byte(page), 0o600))
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !scripts})
	must(b.t, err)
	b.do(chromedp.Navigate("file://" + name))
}

// visit opens the page of a fleet at an address.
func (b *browser) visit(f *Fleet, address string) {
	b.open(render(b.t, f, "html"), true)
	b.goTo(address)
}

func (b *browser) goTo(address string) {
	b.t.Helper()
	b.travel(fmt.Sprintf("location.hash = %q", address))
}

// travel runs a step through the browser's history, and waits until the page has followed it.
func (b *browser) travel(step string) {
	b.t.Helper()
	b.eval(`(window.arrived = false, addEventListener("popstate", () => window.arrived = true, {once: true}), ` + step + ")")
	for start := time.Now(); b.eval("window.arrived") != "true"; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			b.t.Fatalf("%s led nowhere", step)
		}
	}
}

// follow clicks the first link with this text that can be seen.
func (b *browser) follow(text string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`[...document.querySelectorAll("a")].find(a => a.checkVisibility() && a.textContent === %q).click()`, text))
}

// text is what can be seen of the elements that a selector finds, each on a line.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.innerText.replace(/\s+/g, " ")).join("\n")`, selector))
}

// sees takes a text that starts with "!" for one that must not be there.
func (b *browser) sees(selector string, wanted ...string) {
	b.t.Helper()
	expectTexts(b.t, b.eval("location.hash")+" "+selector, b.text(selector), wanted...)
}

func (b *browser) search(words string) {
	b.eval(`document.getElementById("q").value = ""`)
	b.do(chromedp.SendKeys("#q", words))
}

func (b *browser) emulate(width int64, media, scheme string) {
	b.do(chromedp.EmulateViewport(width, 1000))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media, Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	must(b.t, err)
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	must(b.t, err)
	return result
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) choose(filter, label string) {
	b.eval(fmt.Sprintf(`(s => { s.selectedIndex = [...s.options].findIndex(o => o.text === %q); s.dispatchEvent(new Event("input", {bubbles: true})) })(document.getElementById(%q))`, label, filter))
}

func (b *browser) save(name string, capture chromedp.Action[[]byte]) {
	if *screenshots != "" {
		data, err := chromedp.Run(b.ctx, capture)
		must(b.t, err)
		must(b.t, os.WriteFile(filepath.Join(*screenshots, name), data, 0o644))
	}
}

// measure also reports the CPU time of the page's process, which depends little on other work on the machine.
func (b *browser) measure(bench *testing.B, step func()) {
	used := func() float64 {
		_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{})
		must(bench, err)
		result, err := chromedp.Call(b.ctx, performance.GetMetrics, cdp.Empty{})
		must(bench, err)
		return result.Metrics[slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == "ProcessTime" })].Value
	}
	step()
	before := used()
	for bench.Loop() {
		step()
	}
	bench.ReportMetric((used()-before)*1000/float64(bench.N), "cpu-ms/op")
}
