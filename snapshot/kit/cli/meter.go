package cli

import (
	"io"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"github.com/schollz/progressbar/v3"

	"github.com/counterfactual-agent/cf/snapshot/kit/page"
)

const (
	// Work that ends sooner than this shows no progress.
	patience    = 500 * time.Millisecond
	redrawEvery = 100 * time.Millisecond
	logEvery    = 10 * time.Second
	eraseLine   = "\r\x1b[2K"
)

// meter shows how far long work has come: as a bar if standard error is a terminal, and otherwise
// as a log line now and then. It counts requests in a batch, and the verb's own stages in a single call.
type meter struct {
	session *session
	total   func() int
	quit    chan struct{}
	ticking sync.WaitGroup

	mu                    sync.Mutex
	started               time.Time
	begun, ended, replied int
	latest                reading
	bar                   *progressbar.ProgressBar
	barOf                 reading
	drawn                 bool
}

type reading struct {
	stage       string
	done, total int
}

func (s *session) chatty() bool { return s.log.GetLevel() <= zerolog.InfoLevel }

// startMeter asks for the total number of requests only once there is something to show.
func startMeter(s *session, total func() int) *meter {
	m := &meter{session: s, total: sync.OnceValue(total), quit: make(chan struct{})}
	if !s.chatty() {
		return m
	}
	period, show := logEvery, m.log
	if s.stderr.animated() {
		period, show = redrawEvery, m.draw
	}
	m.ticking.Go(func() {
		ticker := time.NewTicker(period)
		defer ticker.Stop()
		for {
			select {
			case <-m.quit:
				return
			case <-ticker.C:
				m.tick(show)
			}
		}
	})
	return m
}

func (m *meter) tick(show func(reading)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.begun == m.ended || time.Since(m.started) < patience:
	case m.begun > 1 || m.total() > 1:
		show(reading{"requests", m.replied, m.total()})
	case m.latest.stage == "" || m.latest.total > 0 && m.latest.done >= m.latest.total:
		show(reading{stage: "working"})
	default:
		show(m.latest)
	}
}

func (m *meter) log(r reading) {
	event := m.session.log.Info().Str("stage", r.stage).Int("done", r.done)
	if r.total > 0 {
		event.Int("total", r.total)
	}
	event.Msg("progress")
}

func (m *meter) draw(r reading) {
	if m.bar == nil || m.barOf.stage != r.stage || m.barOf.total != r.total {
		m.erase()
		options := []progressbar.Option{
			progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetDescription(page.Escape(r.stage)),
			progressbar.OptionSetWidth(20), progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionSetPredictTime(r.stage == "requests" && r.total > 0),
		}
		total := r.total
		if total > 0 || r.done > 0 || r.stage == "requests" {
			options = append(options, progressbar.OptionShowCount())
		}
		if total <= 0 {
			total = -1
		}
		m.bar, m.barOf = progressbar.NewOptions(total, options...), r
	}
	// The bar only renders; the meter decides when the line is on the screen.
	_ = m.bar.Set(r.done)
	_ = m.bar.RenderBlank() // Set alone would not turn the spinner.
	_, _ = io.WriteString(m.session.stderr.file, m.bar.String()+"\x1b[K\r")
	m.drawn = true
}

func (m *meter) erase() {
	if m.drawn {
		_, _ = io.WriteString(m.session.stderr.file, eraseLine)
		m.drawn = false
	}
}

// begin notes that a call starts, and returns what to call when it ends.
func (m *meter) begin() (end func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.begun++; m.begun == 1 {
		m.started = time.Now()
	}
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.ended++
	}
}

func (m *meter) stage(stage string, done, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest = reading{stage, done, total}
}

// answered keeps the bar out of the way while write sends a reply.
func (m *meter) answered(write func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.replied++; m.session.stdout.terminal() || m.begun == m.ended {
		m.erase()
	}
	write()
}

func (m *meter) stop() {
	close(m.quit)
	m.ticking.Wait()
	m.erase()
}
