package requests

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/oserror"
	"goplay/internal/py/pycodec"
	"goplay/internal/py/pyhttp"
	"goplay/internal/py/pypath"
	"goplay/internal/py/pyurl"
	"goplay/internal/sdk/host"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/hostfs"
	"goplay/modules/internal/web"
)

func uriModule() *module.Module {
	return &module.Module{Run: fileattr.Reporting(runURI), Spec: module.Spec{
		Name: "ansible.builtin.uri", Summary: "Make an HTTP request from the host.",
		RemovedPrefix: "HEADER_", RemovedHint: "Use `headers`.",
		Traits: module.Traits{Reach: module.ReachPaths, Request: readingRequest},
		Params: requestParams(
			module.Param{Name: "url", Doc: "An http, https, ftp or file URL. Only a task that `creates` or `removes` holds back can do without."},
			module.Param{Name: "method", Default: "GET", Doc: "The HTTP method."},
			module.Param{Name: "headers", Type: module.Dict, Default: value.NewDict(0), Doc: "Further headers."},
			module.Param{Name: "body", Type: module.Raw, Doc: "What to send: text, or data for `body_format` to encode."},
			module.Param{Name: "body_format", Default: "raw", Choices: []any{"form-urlencoded", "json", "raw", "form-multipart"},
				Doc: "How to encode `body`. It sets the Content-Type too."},
			module.Param{Name: "src", Type: module.Path, Doc: "A file to send, instead of `body`."},
			module.Param{Name: "remote_src", Type: module.Bool, Default: false, Doc: "`src`, and the files of a multipart body, are on the host."},
			module.Param{Name: "status_code", Type: module.List, Elements: module.Int, Default: value.NewList(200), Doc: "The statuses that mean success."},
			module.Param{Name: "return_content", Type: module.Bool, Default: false, Doc: "Return the answer as `content`. JSON is always returned, as `json`."},
			module.Param{Name: "dest", Type: module.Path, Doc: "A file or folder to save the answer in."},
			module.Param{Name: "force", Type: module.Bool, Default: false, Aliases: []string{"thirsty"}, Doc: "Ask for an answer that no cache held."},
			module.Param{Name: "follow_redirects", Default: "safe", Choices: []any{"all", "no", "none", "safe", "urllib2", "yes"},
				Doc: "Which redirects to follow. `safe` means those of GET and HEAD."},
			module.Param{Name: "creates", Type: module.Path, Doc: "Do nothing if this file exists."},
			module.Param{Name: "removes", Type: module.Path, Doc: "Do nothing unless this file exists."},
			module.Param{Name: "timeout", Type: module.Int, Default: 30, Doc: "How many seconds the server may stay silent."},
			module.Param{Name: "url_username", Aliases: []string{"user"}, Doc: "The user for basic or digest authentication."},
			module.Param{Name: "ca_path", Type: module.Path, Doc: "A PEM file of roots to trust instead of the host's."},
			module.Param{Name: "unix_socket", Type: module.Path, Doc: "A socket to connect to instead of the URL's host."},
		),
		Rules: module.Rules{MutuallyExclusive: [][]string{{"body", "src"}}},
	}}
}

// readingRequest describes a GET or a HEAD that saves nothing.
func readingRequest(args *value.Dict) string {
	method := strings.ToUpper(cmp.Or(args.Text("method"), http.MethodGet))
	if method != http.MethodGet && method != http.MethodHead || args.True("dest") {
		return ""
	}
	return method + " " + pyurl.Redact(args.Text("url"))
}

func runURI(ctx context.Context, call *module.Call) (*value.Dict, error) {
	args, address := call.Args, call.Args.String("url")
	options, err := uriOptions(call)
	if err != nil {
		return nil, err
	}
	if path := args.String("creates"); path != "" && hostfs.Exists(call.Host, path) {
		return value.DictOf("stdout", "skipped, since '"+path+"' exists", "changed", false), nil
	}
	if path := args.String("removes"); path != "" && !hostfs.Exists(call.Host, path) {
		return value.DictOf("stdout", "skipped, since '"+path+"' does not exist", "changed", false), nil
	}
	start := time.Now()
	response, err := send(ctx, call, options)
	if web.IsBadValue(err) {
		return value.DictOf("url", address, "status", -1), err
	}
	result := value.DictOf("redirected", false, "url", args.Raw("url"), "status", -1, "elapsed", secondsSince(start), "changed", false)
	if args.Bool("return_content") {
		result.Set("content", "")
	}
	if err != nil {
		result.Set("msg", err.Error())
	} else {
		defer response.Body.Close()
		describeResponse(response, result)
		err := takeBody(ctx, call, response, result)
		if _, unsaved := errors.AsType[*module.Failure](err); unsaved {
			return nil, err
		} else if err != nil {
			return result, err
		}
	}
	if !accepted(args, result.Value("status")) {
		return result, fmt.Errorf("Status code was %v and not %s: %s", result.Value("status"), value.Repr(args.Raw("status_code")), result.Text("msg"))
	}
	return result, nil
}

func send(ctx context.Context, call *module.Call, options web.Options) (*pyhttp.Response, error) {
	if !call.Args.Given("url") {
		return nil, errors.New("url is required")
	}
	body := call.Args.Raw("body")
	// An empty address is the fault to report.
	if _, isText := body.(string); !isText && body != nil && call.Args.String("body_format") == "raw" && call.Args.String("url") != "" {
		return nil, fmt.Errorf("body is of type %s, so set body_format to say how to send it", value.TypeName(body))
	}
	return web.Do(ctx, call.Host, call.Args.String("url"), options)
}

func accepted(args module.Args, status value.Value) bool {
	return slices.Contains(args.List("status_code"), status)
}

func uriOptions(call *module.Call) (web.Options, error) {
	args := call.Args
	options, err := requestOptions(args)
	if err != nil {
		return options, err
	}
	options.Method, options.Redirects = strings.ToUpper(args.String("method")), args.String("follow_redirects")
	options.CAFile, options.UnixSocket = args.String("ca_path"), args.String("unix_socket")
	if options.Method == "" || strings.Trim(options.Method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return options, errors.New("Parameter 'method' needs to be a single word in uppercase, like GET or POST.")
	}
	askIfNewer(call, options.Header, args.String("dest"), args.Bool("force"))
	return options, setBody(call, &options)
}

func describeResponse(response *pyhttp.Response, result *value.Dict) {
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		key := strings.ReplaceAll(strings.ToLower(name), "-", "_")
		// A server must not be able to decide the task's outcome, or set facts, by naming a header so.
		if !slices.Contains([]string{"changed", "failed", "skipped", "unreachable", "warnings", "deprecations", "path", "dest"}, key) &&
			!strings.HasPrefix(key, "ansible_") && !strings.HasPrefix(key, "_") {
			result.Set(key, headerText(response, name))
		}
	}
	if location, err := pyurl.Join(response.URL, result.Text("location")); err == nil && result.Has("location") {
		result.Set("location", location)
	}
	result.Set("status", response.Status).Set("msg", web.Message(response))
	if !response.OK() {
		return
	}
	cookies, pairs := value.NewDict(0), []string{}
	for _, cookie := range response.Cookies {
		var content value.Value
		if !cookie.Bare {
			content = cookie.Value
		}
		cookies.Set(cookie.Name, content)
		pairs = append(pairs, cookie.Name+"="+value.Str(content))
	}
	result.Set("redirected", response.URL != result.Text("url")).Set("url", response.URL).
		Set("cookies", cookies).Set("cookies_string", strings.Join(pairs, "; "))
}

// headerText joins the values of a repeated header, but of an answer that is no success Ansible keeps only the last.
func headerText(response *pyhttp.Response, name string) string {
	values := response.Header[name]
	if !response.OK() {
		return values[len(values)-1]
	}
	return strings.Join(values, ", ")
}

// savedName is the name under which an answer is saved into a folder.
func savedName(response *pyhttp.Response) string {
	parts, _ := pyurl.Split(response.URL)
	return web.FirstFileName(response.Parameter("Content-Disposition", "filename"), pyurl.Unquote(strings.TrimRight(parts.Path, "/")))
}

// takeBody puts the answer's content in the result, in `dest`, or both.
func takeBody(ctx context.Context, call *module.Call, response *pyhttp.Response, result *value.Dict) error {
	args := call.Args
	kind, params, _ := mime.ParseMediaType(strings.Split(response.Header.Get("Content-Type"), ",")[0])
	isJSON := strings.HasSuffix(kind, "/json") || strings.HasSuffix(kind, "+json") || strings.HasSuffix(kind, "/javascript")
	success := accepted(args, response.Status)
	var body io.Reader = response.Body
	if isJSON || args.Bool("return_content") || !success || !response.OK() {
		content, err := io.ReadAll(io.LimitReader(body, host.OutputLimit+1))
		if err != nil {
			return fmt.Errorf("Connection failure: %s", oserror.Describe(err))
		} else if len(content) > host.OutputLimit {
			return fmt.Errorf("the answer is larger than %d MiB; save it with dest instead", host.OutputLimit>>20)
		}
		body = bytes.NewReader(content)
		text, err := pycodec.Decode(string(content), cmp.Or(params["charset"], "utf-8"), pycodec.SurrogateEscape)
		if err != nil {
			text = string(content)
		}
		if args.Bool("return_content") {
			result.Set("content", text)
		} else if !isJSON && success {
			result.Set("body", text)
		}
		if isJSON {
			if data, err := value.ParseJSON([]byte(text)); err == nil {
				result.Set("json", data)
			}
		}
	}
	dest := args.String("dest")
	if dest == "" {
		return nil
	}
	if hostfs.IsDir(call.Host, dest) {
		dest = pypath.Join(dest, savedName(response))
	}
	result.Set("path", dest)
	if !success || response.Status == http.StatusNotModified {
		return nil
	}
	attributes := fileattr.From(args)
	old, _ := hostfs.Digest(call.Host, dest, "sha1")
	sum := sha1.New()
	err := attributes.WriteWith(ctx, call, dest, io.TeeReader(body, sum), func(string) error {
		if hostfs.Hex(sum) == old {
			return errSame
		}
		return nil
	})
	if err != nil && !errors.Is(err, errSame) {
		return err
	}
	result.Set("changed", true) // as in Ansible, even if the file had this content
	_, err = attributes.Apply(ctx, call, dest, nil)
	return err
}
