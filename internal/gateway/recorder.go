package gateway

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/keysweep/keysweep/internal/text/display"
)

// A recorder records what the gateway sent since the last request. The SDK's errors
// cannot tell a denial from an outage, and it rounds large numbers.
type recorder struct {
	mu sync.Mutex
	// limit is how much may be received in all.
	limit, total int64
	// turn counts the requests, and last is the record of the latest.
	turn int
	last record
	// trace has been told of the first traced bytes of that record.
	trace  *trace
	traced int
}

type record struct {
	status     int
	received   []byte
	broken     finding
	turnedAway bool
	// final says that no request can follow.
	final bool
}

var errTooLarge = errors.New("the answer is too large")

// begin starts the record of a new request, and returns its turn.
func (t *recorder) begin() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traceMessages()
	// The SDK tries a second handshake even when the first has broken the connection for good.
	if t.turn++; t.total <= t.limit && !t.last.final {
		t.last, t.traced = record{}, 0
	}
	return t.turn
}

func (t *recorder) traceMessages() {
	t.trace.messages(t.last.received[t.traced:])
	t.traced = len(t.last.received)
}

// anyTurn is for a stream that carries the answers to many requests.
const anyTurn = -1

func (t *recorder) note(turn int, change func(*record)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if turn == t.turn || turn == anyTurn {
		change(&t.last)
	}
}

// reader records what is read from body, and fails at the limit.
func (t *recorder) reader(turn int, body io.ReadCloser) io.ReadCloser {
	return &recordedBody{body, t, turn}
}

type recordedBody struct {
	io.ReadCloser
	recorder *recorder
	turn     int
}

func (r *recordedBody) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	t := r.recorder
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.total += int64(n); t.total > t.limit {
		t.last.broken = tooLarge(t.limit)
		return 0, errTooLarge
	}
	if r.turn == t.turn || r.turn == anyTurn {
		t.last.received = append(t.last.received, p[:n]...)
	}
	return n, err
}

func tooLarge(limit int64) finding {
	return finding{reasonTooLarge, fmt.Sprintf(`the answer has more than %s; ask for less, or raise "max_response"`, display.Size(limit))}
}

// answer returns the last record, with all that was received as its one part.
func (t *recorder) answer() *answer {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.traceMessages()
	return &answer{status: t.last.status, broken: t.last.broken, turnedAway: t.last.turnedAway, parts: []string{string(t.last.received)}}
}
