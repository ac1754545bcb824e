package galaxy

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"goplay/internal/base/value"
	"goplay/internal/format/settings"
)

// Servers are the Galaxy servers that a run may use.
type Servers struct {
	IgnoreCerts bool
	agent       string
	timeout     int
	token       string
	configured  []*server
	searched    []*server
}

// NewServers reads the server list. Chosen is a name from it or an address, and token is for a server that has none.
func NewServers(s *settings.Settings, chosen, token string) (*Servers, error) {
	all := &Servers{IgnoreCerts: s.GalaxyIgnoreCerts, timeout: s.GalaxyTimeout, token: token}
	all.agent = fmt.Sprintf("ansible-galaxy/%s (goplay)", s.Dialect.Version)
	for _, name := range s.GalaxyServers {
		if name != "" {
			configured, err := all.configure(s, name)
			if err != nil {
				return nil, err
			}
			all.configured = append(all.configured, configured)
		}
	}
	if saved, _ := readYAML(s.GalaxyTokenPath); token == "" { // most people have no such file
		entries, _ := saved.(*value.Dict)
		token = entries.Text("token")
	}
	if all.searched = all.configured; chosen != "" || len(all.searched) == 0 {
		only := all.named(cmp.Or(chosen, s.GalaxyServer))
		only.token = cmp.Or(only.token, token)
		all.searched = []*server{only}
	}
	return all, nil
}

func (all *Servers) configure(s *settings.Settings, name string) (*server, error) {
	option := func(key string) string {
		text, _ := s.Option(strings.ToUpper("ANSIBLE_GALAXY_SERVER_"+name+"_"+key), "galaxy_server."+name, key)
		return text
	}
	if option("url") == "" {
		return nil, fmt.Errorf("the Galaxy server %s has no url: set it in the section [galaxy_server.%[1]s]", name)
	}
	timeout, _ := strconv.Atoi(option("timeout"))
	validate, given := value.AsBool(option("validate_certs"))
	return &server{
		name: name, address: option("url"), connection: all.connection(given && !validate, timeout),
		credentials: credentials{
			user: option("username"), password: option("password"), token: cmp.Or(option("token"), all.token),
			authURL: option("auth_url"), clientID: cmp.Or(option("client_id"), "cloud-services"), clientSecret: option("client_secret"),
		},
	}, nil
}

// named returns the configured server with that name or address, or else a new one at that address.
func (all *Servers) named(source string) *server {
	for _, s := range append(all.configured[:len(all.configured):len(all.configured)], all.searched...) {
		if s.name == source || s.address == source {
			return s
		}
	}
	return &server{name: withoutSecrets(source), address: source, connection: all.connection(false, 0), credentials: credentials{token: all.token}}
}

// anonymous fetches an archive that no server named.
func (all *Servers) anonymous() *server {
	return &server{connection: all.connection(false, 0)}
}

func (all *Servers) connection(insecure bool, seconds int) connection {
	return connection{agent: all.agent, insecure: all.IgnoreCerts || insecure, timeout: time.Duration(cmp.Or(seconds, all.timeout)) * time.Second}
}
