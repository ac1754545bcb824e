package lookups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pyhttp"
	"goplay/internal/py/pyurl"
	"goplay/templating/internal/py"
)

func fetch(c Context, address string, options *value.Dict) ([]Value, error) {
	options, err := withURLSettings(c, options)
	if err != nil {
		return nil, err
	}
	request, err := urlRequest(options)
	if err != nil {
		return nil, err
	}
	if err := c.Permit("url", false); err != nil {
		return nil, err
	}
	body, err := download(address, request)
	if err != nil {
		return nil, err
	} else if boolOption(options, "split_lines", true) {
		return byteLines(string(body)), nil
	}
	return []Value{string(body)}, nil
}

// urlSettings are the options that may also be given as the variable ansible_lookup_url_SUFFIX, as that name in capitals
// in the environment, or as the key under [url_lookup] in ansible.cfg.
var urlSettings = []struct{ option, suffix, key string }{
	{"ca_path", "ca_path", "ca_path"},
	{"ciphers", "ciphers", "ciphers"},
	{"follow_redirects", "follow_redirects", "follow_redirects"},
	{"force", "force", "force"},
	{"force_basic_auth", "force_basic_auth", "force_basic_auth"},
	{"http_agent", "agent", "agent"},
	{"timeout", "timeout", "timeout"},
	{"unix_socket", "unix_socket", "unix_socket"},
	{"unredirected_headers", "unredir_headers", "unredirected_headers"},
	{"use_gssapi", "use_gssapi", "use_gssapi"},
	{"use_netrc", "use_netrc", "use_netrc"},
}

// withURLSettings fills in the options that the call leaves out. A source that holds none counts as leaving it out.
func withURLSettings(c Context, options *value.Dict) (*value.Dict, error) {
	options = options.Copy()
	for _, setting := range urlSettings {
		if options.Value(setting.option) != nil {
			continue
		}
		variable := "ansible_lookup_url_" + setting.suffix
		v, _, err := c.Variable(variable)
		if err != nil {
			return nil, err
		}
		if v != nil {
			options.Set(setting.option, v)
		} else if text, found := c.Settings().Option(strings.ToUpper(variable), "url_lookup", setting.key); found {
			options.Set(setting.option, text)
		}
	}
	return options, nil
}

func urlRequest(options *value.Dict) (request pyhttp.Options, err error) {
	if boolOption(options, "use_gssapi", false) {
		return request, errors.New("goplay's url lookup does not support use_gssapi")
	}
	seconds, err := py.ToFloat(textOption(options, "timeout", "10"))
	if err != nil {
		return request, fmt.Errorf("the url lookup's timeout: %w", err)
	}
	redirects := textOption(options, "follow_redirects", "urllib2")
	if choices := []string{"all", "no", "none", "safe", "urllib2", "yes"}; !slices.Contains(choices, redirects) {
		return request, fmt.Errorf("Invalid value %q for the url lookup's follow_redirects, valid values are: %s", redirects, strings.Join(choices, ", "))
	}
	header, err := urlHeader(options)
	return pyhttp.Options{
		Header:         header,
		Agent:          textOption(options, "http_agent", ""),
		Timeout:        time.Duration(seconds * float64(time.Second)),
		Redirects:      redirects,
		Unredirected:   splitNames(options.Value("unredirected_headers"), ","),
		User:           textOption(options, "username", ""),
		Password:       textOption(options, "password", ""),
		ForceBasicAuth: boolOption(options, "force_basic_auth", false),
		NoNetrc:        !boolOption(options, "use_netrc", true),
		Insecure:       !boolOption(options, "validate_certs", true),
		CAFile:         textOption(options, "ca_path", ""),
		Ciphers:        splitNames(options.Value("ciphers"), ","),
		NoProxy:        !boolOption(options, "use_proxy", true),
		UnixSocket:     textOption(options, "unix_socket", ""),
	}, err
}

func urlHeader(options *value.Dict) (http.Header, error) {
	header := http.Header{}
	if boolOption(options, "force", false) {
		header.Set("Cache-Control", "no-cache")
	}
	given, isDict, err := py.AsDict(options.Value("headers"))
	if err != nil {
		return nil, err
	} else if !isDict && options.Value("headers") != nil {
		return nil, errors.New("the url lookup's headers must be a dictionary")
	}
	for name, content := range given.Named() {
		header.Set(name, value.Str(content))
	}
	return header, nil
}

func download(address string, request pyhttp.Options) ([]byte, error) {
	response, err := pyhttp.Open(context.Background(), pyhttp.Local, address, request)
	if err != nil {
		return nil, fmt.Errorf("Failed lookup url for %s : %w", pyurl.Redact(address), err)
	}
	defer response.Body.Close()
	if !response.OK() {
		return nil, fmt.Errorf("Received HTTP error for %s : %s", pyurl.Redact(address), response.Failure())
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, py.MaxText+1))
	return body, cmp.Or(err, py.CheckText(len(body)))
}
