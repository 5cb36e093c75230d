package cli

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/counterfactual-agent/cf/snapshot/verb"
)

// lookahead is how many requests each core may finish while an earlier, slow one holds up the output.
const lookahead = 128

// stream serves the requests of one run.
type stream[S, Request, Reply any] struct {
	Verb[S, Request, Reply]
	session *session
	input   input
	service S
	meter   *meter
	// replied is set once a request has been answered, and not just refused.
	replied bool
}

// job is a request on its way. Its results may be read once done is closed.
type job[Request, Reply any] struct {
	item
	request Request
	reply   Reply
	done    chan struct{}
}

func (st *stream[S, Request, Reply]) serve(ctx context.Context) Exit {
	st.meter = startMeter(st.session, st.input.count)
	work, cancel := context.WithCancel(verb.WithProgress(ctx, st.meter.stage))
	var running sync.WaitGroup
	served, exit := st.drain(work, &running)
	cancel()
	running.Wait()
	st.meter.stop()
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case exit == exitClosedPipe:
		return exit
	case served == 0:
		st.session.log.Warn().Msg("standard input held no request")
	case st.Tally != nil && (served > 1 || st.input.listed != nil || st.Whole && st.replied):
		exit = exit.worst(st.session.summarise(st.Tally))
	}
	return exit
}

// drain starts jobs as requests come and writes each reply as soon as the ones before it are out.
// Unless the verb is parallel, a request starts only after the previous reply has been written,
// so a closed pipe or a signal leaves no change behind that nobody was told of.
func (st *stream[S, Request, Reply]) drain(ctx context.Context, running *sync.WaitGroup) (served int, exit Exit) {
	workers, window := 1, 1
	if st.Parallel {
		workers = runtime.GOMAXPROCS(0)
		window = workers * lookahead
	}
	var queue []*job[Request, Reply]
	items, finished, interrupted, busy := st.read(ctx), make(chan struct{}, workers), ctx.Done(), 0
	for items != nil || len(queue) > 0 {
		var next <-chan item
		var first <-chan struct{}
		if busy < workers && len(queue) < window {
			next = items
		}
		if len(queue) > 0 {
			first = queue[0].done
		}
		select {
		case <-interrupted:
			items, interrupted = nil, nil
		case <-finished:
			busy--
		case it, ok := <-next:
			if !ok || ctx.Err() != nil {
				items = nil
				continue
			}
			j := &job[Request, Reply]{item: it, done: make(chan struct{})}
			queue, busy = append(queue, j), busy+1
			running.Go(func() {
				j.err = st.call(ctx, j)
				close(j.done)
				finished <- struct{}{}
			})
		case <-first:
			j := queue[0]
			queue[0], queue = nil, queue[1:]
			// Work that a signal cut short has nothing to say; work that finished first is reported.
			if j.err != nil && ctx.Err() != nil {
				return served, exit
			}
			served++
			status, written := st.answer(j, served)
			if written != ExitOK {
				return served, written
			}
			exit = exit.worst(status)
		}
	}
	return served, exit
}

// read takes requests in a goroutine of its own, because a read cannot be interrupted.
func (st *stream[S, Request, Reply]) read(ctx context.Context) <-chan item {
	items := make(chan item)
	go func() {
		defer close(items)
		for it := range st.input.items {
			select {
			case items <- it:
			case <-ctx.Done():
				return
			}
		}
	}()
	return items
}

func (st *stream[S, Request, Reply]) call(ctx context.Context, j *job[Request, Reply]) (err error) {
	if err := st.input.decode(j.item, &j.request); err != nil {
		return err
	}
	log, started := st.session.log, time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			err = verb.Panicked(log.WithContext(ctx), st.Name, cause)
		}
		log.Debug().Str("verb", st.Name).Bool("ok", err == nil).Dur("ms", time.Since(started)).Msg("served")
	}()
	if st.Write != nil {
		return st.Write(st.service, ctx, j.request, st.session.documentFormat(), st.session.stdout.file)
	}
	defer st.meter.begin()()
	j.reply, err = st.Call(st.service, ctx, j.request)
	return err
}
