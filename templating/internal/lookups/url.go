package lookups

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/py/pypath"
	"goplay/templating/internal/py"
)

// urlOptions adds what variables, the environment and ansible.cfg say to the lookup's own options.
func urlOptions(c Context, options *value.Dict) (*value.Dict, error) {
	options = options.Copy()
	for _, name := range []string{"ca_path", "ciphers", "follow_redirects", "force", "force_basic_auth", "http_agent", "timeout",
		"unix_socket", "unredirected_headers", "use_gssapi", "use_netrc"} {
		v, found, err := c.Variable("ansible_lookup_url_" + name)
		if err != nil {
			return nil, err
		}
		short := strings.NewReplacer("http_agent", "agent", "unredirected", "unredir").Replace(name)
		if !found {
			v, found = c.Settings().Option("ANSIBLE_LOOKUP_URL_"+strings.ToUpper(short), "url_lookup", strings.TrimPrefix(name, "http_"))
		}
		if found && !options.Has(name) {
			options.Set(name, v)
		}
	}
	if options.True("ciphers") || boolOption(options, "use_gssapi", false) {
		return nil, errors.New("goplay's url lookup does not support ciphers or use_gssapi")
	}
	return options, nil
}

func fetch(c Context, address string, options *value.Dict) ([]Value, error) {
	options, err := urlOptions(c, options)
	if err == nil {
		err = c.Permit("url", false)
	}
	if err != nil {
		return nil, err
	}
	body, err := download(address, options)
	if err != nil {
		return nil, err
	} else if boolOption(options, "split_lines", true) {
		return byteLines(string(body)), nil
	}
	return []Value{string(body)}, nil
}

func download(address string, options *value.Dict) ([]byte, error) {
	client, err := httpClient(options)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("Failed lookup url for %s : %w", address, err)
	}
	request.Header.Set("User-Agent", textOption(options, "http_agent", "ansible-httpget"))
	if boolOption(options, "force", false) {
		request.Header.Set("Cache-Control", "no-cache")
	}
	user, secret := options.Text("username"), options.Text("password")
	if user != "" && boolOption(options, "force_basic_auth", false) {
		request.SetBasicAuth(user, secret)
	} else if user == "" && boolOption(options, "use_netrc", true) {
		authorizeFromNetrc(request)
	}
	for name, v := range options.Dict("headers").Named() {
		request.Header.Set(name, value.Str(v))
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := client.Do(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized && user != "" &&
		strings.HasPrefix(strings.ToLower(response.Header.Get("WWW-Authenticate")), "basic") {
		response.Body.Close()
		request.SetBasicAuth(user, secret)
		response, err = client.Do(request)
	}
	if _, refused := errors.AsType[*tls.CertificateVerificationError](err); refused {
		return nil, fmt.Errorf("Failed lookup url for %s : [SSL: CERTIFICATE_VERIFY_FAILED] %w", request.URL.Redacted(), errors.Unwrap(err))
	} else if err != nil {
		return nil, fmt.Errorf("Failed lookup url for %s : %w", request.URL.Redacted(), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("Received HTTP error for %s : HTTP Error %s", request.URL.Redacted(), strings.Replace(response.Status, " ", ": ", 1))
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, py.MaxText+1))
	return body, cmp.Or(err, py.CheckText(len(body)))
}

func httpClient(options *value.Dict) (*http.Client, error) {
	seconds, err := py.ToFloat(textOption(options, "timeout", "10"))
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: time.Duration(seconds * float64(time.Second))}
	transport := &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: dialer.Timeout, ResponseHeaderTimeout: dialer.Timeout, DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: !boolOption(options, "validate_certs", true)},
	}
	if boolOption(options, "use_proxy", true) {
		transport.Proxy = http.ProxyFromEnvironment
	}
	if socket := options.Text("unix_socket"); socket != "" {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, "unix", socket)
		}
	}
	if path := options.Text("ca_path"); path != "" {
		certificates, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates)
	}
	const maxRedirects = 10
	follow := !slices.Contains([]string{"no", "none", "False"}, textOption(options, "follow_redirects", "urllib2"))
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if !follow || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		for _, name := range splitNames(options.Value("unredirected_headers"), ",") {
			next.Header.Del(name)
		}
		return nil
	}}, nil
}

func authorizeFromNetrc(request *http.Request) {
	content, _ := os.ReadFile(cmp.Or(os.Getenv("NETRC"), pypath.ExpandUser(pypath.Local, "~/.netrc"))) // most people have none
	words := strings.Fields(string(content))
	entries := map[string]map[string]string{"": {}}
	entry := entries[""]
	for i := 0; i+1 < len(words); i++ {
		switch words[i] {
		case "default":
			entry = entries[""]
		case "machine":
			entry = map[string]string{}
			entries[words[i+1]] = entry
		case "login", "password":
			entry[words[i]] = words[i+1]
			i++
		}
	}
	if entry = entries[request.URL.Hostname()]; entry == nil {
		entry = entries[""]
	}
	if entry["login"] != "" && entry["password"] != "" {
		request.SetBasicAuth(entry["login"], entry["password"])
	}
}
