package protocol

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
	"goplay/internal/testkit/fuzzing"
)

type runner = func(context.Context, *module.Request) *value.Dict

// pair connects a client to a server, and returns what cuts the connection.
func pair(t testing.TB, server *Server) (client *Client, cut func()) {
	near, far := net.Pipe()
	if server.Stale == nil {
		server.Stale = func() bool { return false }
	}
	go server.Serve(t.Context(), far, far)
	t.Cleanup(func() { near.Close() })
	return NewClient(near, near, server.Timeout, nil), func() { far.Close() }
}

func call(ctx context.Context, client *Client, request *module.Request) (*value.Dict, error) {
	prepared, err := NewCall(request)
	if err != nil {
		return nil, err
	}
	return client.Call(ctx, prepared)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestValuesArriveAsJSONWouldGiveThem(t *testing.T) {
	huge, _ := new(big.Int).SetString("-123456789012345678901234567890", 10)
	moment := time.Date(2024, 2, 29, 1, 2, 3, 0, time.UTC)
	sent := value.DictOf(
		"z", value.Tuple{1, -300, 1 << 40, 1.0, nil, true}, "a", huge, 1, value.Unsafe("x"), nil, value.Bytes("y"),
		false, &value.Literal{Text: "{{ z }}"}, "day", value.Date{Time: moment}, "time", value.DateTime{Time: moment},
		"vault", &value.Vaulted{Open: func() (string, error) { return "open", nil }})
	const want = `{'z': [1, -300, 1099511627776, 1.0, None, True], 'a': -123456789012345678901234567890, '1': 'x', 'null': 'y', ` +
		`'false': '{{ z }}', 'day': '2024-02-29', 'time': '2024-02-29T01:02:03', 'vault': 'open'}`
	got := must(Normalize(sent))
	if value.Repr(got) != want || value.Inspect(got) != 0 {
		t.Errorf("got %s with marks %d", value.Repr(got), value.Inspect(got))
	}
}

func TestEveryFieldOfARequestCrosses(t *testing.T) {
	var sent module.Request
	for declared, field := range reflect.ValueOf(&sent).Elem().Fields() {
		if declared.Name == fieldPayload || declared.Name == fieldOutput || declared.Name == fieldObserver {
			continue
		}
		for _, sample := range []any{declared.Name, true, 7, []string{"A=b"}, value.DictOf("k", "v")} {
			if reflect.TypeOf(sample) == field.Type() {
				field.Set(reflect.ValueOf(sample))
			}
		}
		if field.IsZero() {
			t.Errorf("%s has a type that the protocol can't carry", declared.Name)
		}
	}
	if got := must(DecodeRequest(must(EncodeRequest(&sent)))); !reflect.DeepEqual(*got, sent) {
		t.Errorf("got %+v, want %+v", *got, sent)
	}
}

func TestLargeCallsInterleave(t *testing.T) {
	client, _ := pair(t, &Server{Run: func(_ context.Context, r *module.Request) *value.Dict {
		r.Output(true, []byte(r.Module))
		return r.Args
	}})
	var calls sync.WaitGroup
	for _, letter := range []string{"a", "b", "c"} {
		calls.Go(func() {
			text, output := strings.Repeat(letter, 2*window), ""
			result, err := call(t.Context(), client, &module.Request{Module: letter, Args: value.DictOf("text", text),
				Output: func(_ bool, piece []byte) { output += string(piece) }})
			if err != nil || result.Text("text") != text || output != letter {
				t.Errorf("%s: error %v, output %q, %d bytes", letter, err, output, len(result.Text("text")))
			}
		})
	}
	calls.Wait()
}

func TestALargePayloadIsSentOnlyWhenOpened(t *testing.T) {
	client, _ := pair(t, &Server{Run: func(_ context.Context, r *module.Request) *value.Dict {
		var size int64
		for range r.Verbosity {
			size, _ = io.Copy(io.Discard, io.LimitReader(must(r.Payload.Open()), 2*window))
		}
		return value.DictOf("size", size)
	}})
	for opens, wantSize := range []int{0, 2 * window, 2 * window} {
		opened := make(chan bool, 3)
		payload := &module.Payload{Size: 3 * window, Open: func() (io.ReadCloser, error) {
			opened <- true
			return io.NopCloser(bytes.NewReader(make([]byte, 3*window))), nil
		}}
		result := must(call(t.Context(), client, &module.Request{Verbosity: opens, Payload: payload}))
		if result.Value("size") != wantSize || len(opened) != opens {
			t.Errorf("%d opens: read %v bytes, and the controller opened it %d times", opens, result.Value("size"), len(opened))
		}
	}
}

// If it ended like a whole one, a module would install half a file.
func TestACutPayloadDoesNotEndNormally(t *testing.T) {
	outcome := make(chan error, 1)
	client, cut := pair(t, &Server{Run: func(_ context.Context, r *module.Request) *value.Dict {
		_, err := io.ReadAll(must(r.Payload.Open()))
		outcome <- err
		return nil
	}})
	source, feed := io.Pipe()
	go func() {
		_, _ = feed.Write([]byte("half"))
		cut()
	}()
	_, err := call(t.Context(), client, &module.Request{Payload: &module.Payload{Size: -1, Open: func() (io.ReadCloser, error) { return source, nil }}})
	if !errors.Is(err, ErrEnded) || errors.Is(err, ErrNotSent) || <-outcome == nil {
		t.Errorf("the controller got %v, or the module saw a normal end", err)
	}
	if _, err := call(t.Context(), client, &module.Request{}); !errors.Is(err, ErrNotSent) {
		t.Errorf("a later call got %v", err)
	}
}

func untilCancelled(began, ended chan bool) runner {
	return func(ctx context.Context, _ *module.Request) *value.Dict {
		close(began)
		<-ctx.Done()
		close(ended)
		return nil
	}
}

func TestCancellingStopsTheModule(t *testing.T) {
	began, ended := make(chan bool), make(chan bool)
	client, _ := pair(t, &Server{Run: untilCancelled(began, ended)})
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-began; cancel() }()
	if _, err := call(ctx, client, &module.Request{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-ended
	if err := client.Ping(t.Context()); err != nil {
		t.Errorf("the session did not survive: %v", err)
	}
}

func TestAModuleOutlivesItsController(t *testing.T) {
	near, far := net.Pipe()
	began, lost, served := make(chan bool), make(chan bool), make(chan bool)
	outcome := errors.New("the server did not wait for the module")
	server := &Server{Stale: func() bool { return false }, Run: func(ctx context.Context, r *module.Request) *value.Dict {
		close(began)
		<-lost
		r.Output(false, []byte("nobody reads this"))
		outcome = ctx.Err()
		return nil
	}}
	signalled, signal := context.WithCancel(t.Context())
	go func() {
		server.Serve(signalled, far, far)
		close(served)
	}()
	go func() {
		<-began
		far.Close()
		signal()
	}()
	_, err := call(t.Context(), NewClient(near, near, 0, nil), &module.Request{Output: func(bool, []byte) {}})
	close(lost)
	<-served
	if !errors.Is(err, ErrEnded) || outcome != nil {
		t.Errorf("the controller got %v, and the module %v", err, outcome)
	}
}

func TestOutputThatIsNotReadHoldsNothingUp(t *testing.T) {
	printed, piece := make(chan bool), make([]byte, maxFrame)
	const pieces = 3 * window / maxFrame
	client, _ := pair(t, &Server{Run: func(_ context.Context, r *module.Request) *value.Dict {
		for range pieces {
			r.Output(false, piece)
		}
		close(printed)
		return value.NewDict(0)
	}})
	received := 0
	must(call(t.Context(), client, &module.Request{Output: func(_ bool, text []byte) {
		<-printed
		received += len(text)
	}}))
	if received != pieces*maxFrame {
		t.Errorf("%d bytes came before the result, want %d", received, pieces*maxFrame)
	}
}

func TestOnlyADoubtingClientAsksForProof(t *testing.T) {
	for _, untouched := range []bool{true, false} {
		client, _ := pair(t, &Server{
			Untouched: func() bool { return untouched },
			Run:       func(context.Context, *module.Request) *value.Dict { return value.NewDict(0) },
		})
		if _, err := call(t.Context(), client.Doubting(), &module.Request{}); errors.Is(err, ErrStale) == untouched {
			t.Errorf("untouched is %v, and a doubting client got %v", untouched, err)
		}
		if _, err := call(t.Context(), client, &module.Request{}); err != nil {
			t.Errorf("untouched is %v, and a plain client got %v", untouched, err)
		}
	}
}

func TestAStaleAgentRunsNothing(t *testing.T) {
	client, _ := pair(t, &Server{Stale: func() bool { return true }})
	if _, err := call(t.Context(), client, &module.Request{}); !errors.Is(err, ErrStale) {
		t.Errorf("got %v", err)
	}
}

func TestSilenceIsNoticed(t *testing.T) {
	never, _ := io.Pipe()
	if _, err := call(t.Context(), NewClient(never, io.Discard, 50*time.Millisecond, nil), &module.Request{}); !errors.Is(err, ErrSilent) {
		t.Errorf("got %v", err)
	}
}

func TestDownload(t *testing.T) {
	client, _ := pair(t, &Server{})
	path, content := filepath.Join(t.TempDir(), "file"), bytes.Repeat([]byte("0123456789"), window/4)
	var got bytes.Buffer
	if err := client.Download(t.Context(), path, &got); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := errors.Join(os.WriteFile(path, content, 0o600), client.Download(t.Context(), path, &got)); err != nil || !bytes.Equal(got.Bytes(), content) {
		t.Errorf("error %v, %d bytes", err, got.Len())
	}
}

func TestDial(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		conn := must(listener.Accept())
		_, _ = io.CopyN(conn, conn, 4)
		conn.Close()
	}()
	client, _ := pair(t, &Server{})
	conn := must(client.Dial(t.Context(), "tcp", listener.Addr().String()))
	must(io.WriteString(conn, "echo"))
	if got := must(io.ReadAll(conn)); string(got) != "echo" {
		t.Errorf("got %q", got)
	}
	listener.Close()
	if _, err := client.Dial(t.Context(), "tcp", listener.Addr().String()); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("a closed port gave %v", err)
	}
}

func TestResultsPastTheLimitsAreRefused(t *testing.T) {
	entry := msgp.AppendString(msgp.AppendMapHeader(nil, 1), "k")
	for want, rest := range map[error][]byte{
		errTooDeep:         bytes.Repeat(msgp.AppendArrayHeader(nil, 1), 100_000),
		errTooLarge:        append(msgp.AppendArrayHeader(nil, maxValues), make([]byte, maxValues)...),
		msgp.ErrShortBytes: msgp.AppendArrayHeader(nil, 1<<31),
	} {
		if _, err := decodeDict(append(bytes.Clone(entry), rest...)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAnUnreadStreamCannotBeFlooded(t *testing.T) {
	s := newSession(io.Discard)
	s.open(t.Context())
	s.read(bytes.NewReader(bytes.Repeat(frame{kind: kindData, stream: 1}.appendTo(nil), window/frameCost+1)))
	if err := context.Cause(s.ctx); !errors.Is(err, ErrViolation) {
		t.Errorf("got %v", err)
	}
}

// FuzzClient plays the host. Whatever it sends, the call must end, with an error or with plain data.
func FuzzClient(f *testing.F) {
	result := must(encodeDict(value.DictOf("a", value.NewList(1, 2.5, nil, "x", new(big.Int).Lsh(big.NewInt(1), 70)), "b", value.DictOf("c", true))))
	var seeds []string
	for _, frames := range [][]frame{
		{{kindHeartbeat, 0, nil}, {kindStdout, 1, []byte("x")}, {kindResult, 1, result}},
		{{kindWantPayload, 1, nil}, {kindCredit, 1, []byte{0, 1, 0, 0}}, {kindResult | flagMore, 1, result[:5]}, {kindResult, 1, result[5:]}},
		{{kindError, 1, encodeError(fs.ErrNotExist)}}, {{kindStale, 1, nil}}, {{kindDownload, 2, []byte("/file")}}, {{kindCancel, 1, nil}},
	} {
		var seed []byte
		for _, one := range frames {
			seed = one.appendTo(seed)
		}
		seeds = append(seeds, string(seed))
	}
	fuzzing.Run(f, seeds, func(t *testing.T, fromHost string) {
		prepared := must(NewCall(&module.Request{Output: func(bool, []byte) {}, Payload: &module.Payload{
			Size: -1, Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("payload")), nil },
		}}))
		got, err := NewClient(strings.NewReader(fromHost), io.Discard, 0, prepared).Call(t.Context(), prepared)
		if err != nil {
			return
		}
		if again, err := Normalize(got); got == nil || err != nil || value.Repr(again) != value.Repr(got) || value.Inspect(got) != 0 {
			t.Errorf("the result %s is not plain data: %v", value.Repr(got), err)
		}
	})
}

func BenchmarkRoundTrip(b *testing.B) {
	client, _ := pair(b, &Server{Run: func(_ context.Context, r *module.Request) *value.Dict { return r.Args }})
	request := &module.Request{Module: "file", Args: value.DictOf("path", "/etc/motd", "mode", "0644")}
	for b.Loop() {
		must(call(b.Context(), client, request))
	}
}
