package cases

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// wire is `wire FOLDER`: it listens on two ports of loopback, $WIRE and $OTHER, and appends each request to wire.log
// byte for byte, but with its headers sorted and the ports by those names. Unlike `web` it has no opinion on what is
// valid HTTP. It answers with the folder's file that the end of the path names, or else with 200. A file that holds
// a 401 is only for a request without credentials. As a proxy it answers for any server, but a tunnel leads to loopback.
func wire(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: wire FOLDER")
	}
	log, err := os.OpenFile(ts.MkAbs("wire.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	ts.Check(err)
	ts.Defer(func() { _ = log.Close() })
	server := &wireServer{folder: ts.MkAbs(args[0]), log: log, ports: map[string]string{}}
	var listeners []net.Listener
	for _, name := range []string{"WIRE", "OTHER"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		ts.Defer(func() { _ = listener.Close() })
		_, server.ports[name], _ = net.SplitHostPort(listener.Addr().String())
		ts.Setenv(name, server.ports[name])
		listeners = append(listeners, listener)
	}
	for _, listener := range listeners {
		go server.accept(listener)
	}
}

type wireServer struct {
	folder string
	ports  map[string]string
	mutex  sync.Mutex
	log    io.Writer
}

type wireRequest struct {
	method, target string
	headers        []string
	body           []byte
}

func (r *wireRequest) header(name string) string {
	for _, line := range r.headers {
		if key, content, _ := strings.Cut(line, ": "); strings.EqualFold(key, name) {
			return content
		}
	}
	return ""
}

func (s *wireServer) accept(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		go s.serve(conn)
	}
}

func (s *wireServer) serve(conn net.Conn) {
	defer conn.Close()
	request, err := readWireRequest(bufio.NewReader(conn))
	if err != nil {
		return
	}
	s.record(request)
	if request.method == "CONNECT" {
		tunnel(conn, request.target)
		return
	}
	_, _ = io.WriteString(conn, s.answer(request))
}

func readWireRequest(from *bufio.Reader) (*wireRequest, error) {
	var lines []string
	for {
		line, err := from.ReadString('\n')
		if err != nil {
			return nil, err
		} else if line == "\r\n" && lines != nil {
			break
		}
		lines = append(lines, strings.TrimSuffix(line, "\r\n"))
	}
	request := &wireRequest{headers: slices.Sorted(slices.Values(lines[1:]))}
	method, rest, _ := strings.Cut(lines[0], " ")
	request.method = method
	request.target, _, _ = strings.Cut(rest, " HTTP/")
	length, _ := strconv.Atoi(request.header("Content-Length"))
	request.body = make([]byte, length)
	_, err := io.ReadFull(from, request.body)
	return request, err
}

func (s *wireServer) record(request *wireRequest) {
	everyday := []string{"Accept-Encoding: identity", "Connection: close", "User-Agent: ansible-httpget"}
	text := request.method + " " + request.target
	if request.method == "CONNECT" {
		text = "CONNECT" // the port differs from run to run, and the Host header from one Python to the next
		request.headers = slices.DeleteFunc(request.headers, func(line string) bool { return strings.HasPrefix(line, "Host:") })
	}
	for _, line := range request.headers {
		if !slices.Contains(everyday, line) {
			text += fmt.Sprintf(" %+q", line)
		}
	}
	if len(request.body) > 0 {
		text += fmt.Sprintf(" body=%+q", request.body)
	}
	for name, port := range s.ports {
		text = strings.ReplaceAll(text, ":"+port, ":"+name)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	fmt.Fprintln(s.log, text)
}

func (s *wireServer) answer(request *wireRequest) string {
	name, _, _ := strings.Cut(request.target, "?")
	content, err := os.ReadFile(filepath.Join(s.folder, path.Base(name)))
	isAnswered := strings.HasPrefix(string(content), "HTTP/1.1 401") && request.header("Authorization") != ""
	if err != nil || isAnswered {
		content = []byte("HTTP/1.1 200 OK\nContent-Length: 3\n\nok\n")
	}
	text := strings.NewReplacer("$WIRE", s.ports["WIRE"], "$OTHER", s.ports["OTHER"]).Replace(string(content))
	head, body, _ := strings.Cut(text+"\n", "\n\n")
	return strings.ReplaceAll(head+"\n\n", "\n", "\r\n") + strings.TrimSuffix(body, "\n")
}

func tunnel(client net.Conn, target string) {
	_, port, _ := net.SplitHostPort(target)
	server, err := net.Dial("tcp", "127.0.0.1:"+port)
	if err != nil {
		_, _ = io.WriteString(client, "HTTP/1.1 502 Bad Gateway\r\n\r\n")
		return
	}
	defer server.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
