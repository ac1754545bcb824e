package postgresql

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"goplay/internal/py/oserror"
	"goplay/internal/py/pyssl"
	"goplay/internal/sdk/host"
)

// connect logs in as libpq would, with the host's names and the task's environment.
func connect(ctx context.Context, h host.Host, s settings) (*pgconn.PgConn, error) {
	if s["host"] == "" && s["hostaddr"] != "" {
		s["host"] = s["hostaddr"]
	}
	config, err := pgconn.ParseConfig(s.forDriver())
	if err != nil {
		return nil, err
	}
	if zone := h.Getenv("PGTZ"); zone != "" {
		config.RuntimeParams["timezone"] = zone
	}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		return h.Dial(ctx, network, address, config.ConnectTimeout)
	}
	config.LookupFunc = func(ctx context.Context, name string) (addresses []string, err error) {
		found, err := h.LookupHost(ctx, cmp.Or(s["hostaddr"], name))
		for _, address := range found {
			addresses = append(addresses, address.String())
		}
		return addresses, err
	}
	if err := s.replaceTLS(h, &config.TLSConfig, config.Host); err != nil {
		return nil, err
	}
	for _, fallback := range config.Fallbacks {
		if err := s.replaceTLS(h, &fallback.TLSConfig, fallback.Host); err != nil {
			return nil, err
		}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, explainLogin(err, config)
	}
	return conn, nil
}

// replaceTLS gives an attempt that uses TLS libpq's rules: with a file of authorities, every mode verifies the chain.
func (s settings) replaceTLS(h host.Host, config **tls.Config, server string) error {
	if *config == nil {
		return nil
	}
	mode, rootsFile := s["sslmode"], s["sslrootcert"]
	secure := pyssl.Settings{AnyName: mode != "verify-full" && rootsFile != "system", AddressInCommonName: true}
	var err error
	if rootsFile != "system" {
		secure.Roots, err = h.ReadFile(rootsFile)
		if err != nil && (strings.HasPrefix(mode, "verify-") || !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)) {
			return fmt.Errorf("root certificate file %q does not exist, or can't be read: %s", rootsFile, oserror.Reason(err))
		}
		secure.Insecure = err != nil
	}
	if certificate, err := h.ReadFile(s["sslcert"]); err == nil {
		secure.Certificate = certificate
		if secure.Key, err = h.ReadFile(s["sslkey"]); err != nil {
			return fmt.Errorf("certificate present, but not private key file %q", s["sslkey"])
		}
	}
	configFor, err := secure.Load(h)
	if err != nil {
		return err
	}
	protocols := (*config).NextProtos
	*config = configFor(server)
	(*config).NextProtos = protocols
	return nil
}

// explainLogin has libpq's words, which playbooks search.
func explainLogin(err error, config *pgconn.Config) error {
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	place := fmt.Sprintf("at %q, port %d", config.Host, config.Port)
	hint := "Is the server running on that host and accepting TCP/IP connections?"
	if network == "unix" {
		place = fmt.Sprintf("on socket %q", address)
		hint = "Is the server running locally and accepting connections on that socket?"
	}
	reason := cmp.Or(errors.Unwrap(err), err).Error()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		reason = refusal.Severity + ":  " + refusal.Message
	} else if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		reason = oserror.Reason(dial) + "\n\t" + hint
	}
	return fmt.Errorf("connection to server %s failed: %s\n", place, reason)
}
