package requests

import (
	"errors"
	"net/http"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pyhttp"
	"goplay/internal/sdk/module"
	"goplay/modules/internal/fileattr"
	"goplay/modules/internal/web"
)

// requestParams are the parameters of a module that makes a request.
func requestParams(own ...module.Param) []module.Param {
	return fileattr.Params(append(own,
		module.Param{Name: "force_basic_auth", Type: module.Bool, Default: false, Doc: "Send the password without waiting for a challenge."},
		module.Param{Name: "url_password", Secret: true, Aliases: []string{"password"}, Doc: "The password for basic or digest authentication."},
		module.Param{Name: "use_netrc", Type: module.Bool, Default: true, Doc: "Without a user, take one from `~/.netrc`."},
		module.Param{Name: "use_gssapi", Type: module.Bool, Default: false, Doc: "Not supported."},
		module.Param{Name: "use_proxy", Type: module.Bool, Default: true, Doc: "Honour `http_proxy`, `https_proxy` and `no_proxy`."},
		module.Param{Name: "http_agent", Default: "ansible-httpget", Doc: "The User-Agent header."},
		module.Param{Name: "unredirected_headers", Type: module.List, Elements: module.Str, Default: value.NewList(), Doc: "Headers to drop on a redirect."},
		module.Param{Name: "decompress", Type: module.Bool, Default: true, Doc: "Undo a Content-Encoding of gzip."},
		module.Param{Name: "validate_certs", Type: module.Bool, Default: true, Doc: "Verify the server's certificate."},
		module.Param{Name: "client_cert", Type: module.Path, Doc: "A PEM certificate to present, and perhaps its key."},
		module.Param{Name: "client_key", Type: module.Path, Doc: "The key of `client_cert`."},
		module.Param{Name: "ciphers", Type: module.List, Elements: module.Str, Doc: "The TLS 1.2 suites to offer, in OpenSSL's notation."},
	)...)
}

func requestOptions(args module.Args) (web.Options, error) {
	if args.Bool("use_gssapi") {
		return web.Options{}, errors.New("goplay does not support use_gssapi")
	}
	header := http.Header{}
	if given := args.Dict("headers"); given != nil {
		for name, content := range given.All() {
			header.Set(value.Str(name), value.Str(content))
		}
	}
	return web.Options{
		Header: header, Agent: args.String("http_agent"),
		Timeout: time.Duration(args.Int("timeout")) * time.Second, Unredirected: args.Strings("unredirected_headers"),
		User: args.String("url_username"), Password: args.String("url_password"), ForceBasicAuth: args.Bool("force_basic_auth"),
		NoNetrc: !args.Bool("use_netrc"), NoProxy: !args.Bool("use_proxy"), KeepCompressed: !args.Bool("decompress"),
		Insecure: !args.Bool("validate_certs"), ClientCert: args.String("client_cert"), ClientKey: args.String("client_key"),
		Ciphers: args.Strings("ciphers"),
	}, nil
}

// askIfNewer lets the server answer 304 if dest is up to date or, when forced, bypasses caches.
func askIfNewer(call *module.Call, header http.Header, dest string, force bool) {
	name, content := "Cache-Control", "no-cache"
	if !force {
		info, err := call.Host.Stat(dest)
		if err != nil || info.IsDir() {
			return
		}
		name, content = "If-Modified-Since", info.Modified.UTC().Format(http.TimeFormat)
	}
	if header.Get(name) == "" {
		header.Set(name, content)
	}
}

func secondsSince(start time.Time) int { return int(time.Since(start).Seconds()) }

func statusOf(response *pyhttp.Response) value.Value {
	if response.Status == 0 {
		return nil
	}
	return response.Status
}
