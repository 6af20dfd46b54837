package logaudit

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"hash/maphash"
	"io/fs"
	"math"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/keysweep/keysweep/internal/limits/gapcode"
	"github.com/keysweep/keysweep/scan"
)

const (
	maxLine = 16 << 20
	// Two logs that start with the same headSize bytes are one log, as while it is being compressed.
	headSize = 1 << 10
)

// A reader turns logs into subjects and records.
type reader struct {
	parser *parser
	subjects
	spool    spool
	seed     maphash.Seed
	all      span
	coverage Coverage
	gaps     []Gap
	damage   []damage
	// copies has how many lines have been read of the log with each head.
	copies map[[sha256.Size]byte]int
	long   []byte
}

// damage is the unreadable lines of one log.
type damage struct {
	path, problem string
	line, lines   int
	// before is the time of the next line after the last of them, or else that of the log's last change.
	before uint32
}

func (r *reader) readFile(ctx context.Context, log logFile) {
	err := log.err
	if err == nil {
		r.coverage.Files++
		err = scan.Unpack(ctx, log.content, func(member string, content *bufio.Reader) {
			if member != "" {
				member = "!" + member
			}
			r.readLines(log.path+member, content, log)
		})
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil && ctx.Err() == nil {
		r.gaps = append(r.gaps, Gap{Code: gapcode.Of(err), Path: log.path, Reason: err.Error()})
	}
}

func (r *reader) readLines(path string, content *bufio.Reader, log logFile) {
	r.skipZeros(content)
	head, _ := content.Peek(headSize) // a short log has a short head
	identity := sha256.Sum256(head)
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		content = bufio.NewReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	}
	found, copied, number := damage{path: path}, r.copies[identity], 0
	var l line
	for ended := true; ended; {
		var text []byte
		text, ended = r.nextLine(content)
		tooLong := len(text) > maxLine
		if text = trim(text); !ended && len(text) == 0 {
			break
		}
		if number++; number <= copied || len(text) == 0 && !tooLong {
			continue
		}
		problem := lineLimit
		if !tooLong {
			problem = r.parser.parse(text, &l)
		}
		switch r.coverage.Lines++; {
		case problem == "":
			if r.take(&l); found.before == math.MaxUint32 {
				found.before = l.at
			}
		case ended || !log.growing || problem != cutShort:
			found.problem, found.line, found.before = cmp.Or(found.problem, problem), cmp.Or(found.line, number), math.MaxUint32
			found.lines++
		}
	}
	// A log was torn no later than its last change, unless its lines show that time to be wrong.
	if changed := log.changed.Unix(); l.at > 0 && changed >= int64(l.at) {
		found.before = uint32(min(int64(found.before), changed))
	}
	if r.copies[identity] = max(copied, number); found.lines > 0 {
		r.damage = append(r.damage, found)
	}
}

// skipZeros keeps two logs that were both truncated under their writers from having the same head.
func (r *reader) skipZeros(content *bufio.Reader) {
	for zeros := headSize; zeros == headSize; {
		head, _ := content.Peek(headSize) // an error comes again with the next read
		zeros, _ = content.Discard(len(head) - len(bytes.TrimLeft(head, "\x00")))
		r.coverage.Bytes += int64(zeros)
	}
}

// trim also takes off a byte order mark, and the zeros that truncating a log under its writer leaves.
func trim(text []byte) []byte {
	if len(text) > 0 && text[0] != '{' {
		text = bytes.TrimLeft(text, "\x00\ufeff")
	}
	return bytes.TrimSpace(text)
}

// nextLine keeps only a little more than maxLine of a longer line. ended says that it had a line end.
func (r *reader) nextLine(content *bufio.Reader) (text []byte, ended bool) {
	for r.long = r.long[:0]; ; {
		piece, err := content.ReadSlice('\n')
		r.coverage.Bytes += int64(len(piece))
		more := errors.Is(err, bufio.ErrBufferFull)
		if len(r.long) == 0 {
			if !more {
				return piece, err == nil
			}
			piece = bytes.TrimLeft(piece, "\x00")
		}
		if len(r.long) <= maxLine {
			r.long = append(r.long, piece...)
		}
		if !more {
			return r.long, err == nil
		}
	}
}

func (r *reader) take(l *line) {
	if r.all.add(l.at); l.role == noCall {
		return
	}
	var permit uint64
	if len(l.permit) > 0 {
		permit = max(maphash.Bytes(r.seed, l.permit), 1)
	}
	r.spool.add(record{permit, l.at, r.count(l)})
}
