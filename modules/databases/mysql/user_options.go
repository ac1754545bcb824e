package mysql

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

const noTLS = "NONE"

// tlsColumns are where mysql.user keeps what a client's certificate must be like.
var tlsColumns = map[string]string{"CIPHER": "ssl_cipher", "ISSUER": "x509_issuer", "SUBJECT": "x509_subject"}

// requirement writes what follows REQUIRE. Details imply X509, which implies SSL.
func (a *account) requirement(details map[string]string, kind string) string {
	var clauses []string
	for _, name := range slices.Sorted(maps.Keys(details)) {
		clauses = append(clauses, name+" "+a.literal(details[name]))
	}
	if len(clauses) == 0 {
		return kind
	}
	return strings.Join(clauses, " AND ")
}

func (a *account) wantedTLS() (string, error) {
	details, kind := map[string]string{}, noTLS
	for key, v := range a.Args.Dict("tls_requires").Named() {
		switch name := strings.ToUpper(key); {
		case tlsColumns[name] != "":
			details[name] = value.Str(v)
		case name != "SSL" && name != "X509":
			return "", fmt.Errorf("tls_requires has no key %s", value.Repr(key))
		case kind != "X509":
			kind = name
		}
	}
	return a.requirement(details, kind), nil
}

func (a *account) currentTLS() string {
	details := map[string]string{}
	for name, column := range tlsColumns {
		if text := a.row.Text(column); text != "" {
			details[name] = text
		}
	}
	return a.requirement(details, map[string]string{"": noTLS, "ANY": "SSL", "X509": "X509"}[a.row.Text("ssl_type")])
}

func (a *account) requireTLS() error {
	wanted, err := a.wantedTLS()
	if err != nil || wanted == a.currentTLS() {
		return err
	}
	a.note("TLS requires updated")
	if !a.has(alterUser) {
		return a.change("GRANT USAGE ON *.* TO " + a.sql() + " REQUIRE " + wanted)
	}
	return a.alter("REQUIRE " + wanted)
}

func (a *account) setLock() error {
	if !a.Args.Given("locked") {
		return nil
	}
	definition, err := a.texts("SHOW CREATE USER " + a.sql())
	if err != nil || strings.Contains(definition[0], " ACCOUNT LOCK") == a.Args.Bool("locked") {
		return err
	}
	clause, state := "ACCOUNT UNLOCK", "unlocked"
	if a.Args.Bool("locked") {
		clause, state = "ACCOUNT LOCK", "locked"
	}
	if a.Check {
		state = "will be " + state
	}
	a.note("User " + state)
	return a.alter(clause)
}

var limitColumns = map[string]string{
	"MAX_QUERIES_PER_HOUR": "max_questions", "MAX_UPDATES_PER_HOUR": "max_updates", "MAX_CONNECTIONS_PER_HOUR": "max_connections",
	"MAX_USER_CONNECTIONS": "max_user_connections", "MAX_STATEMENT_TIME": "max_statement_time",
}

func (a *account) limitResources() error {
	clauses := ""
	for name, v := range a.Args.Dict("resource_limits").Named() {
		if name == "MAX_STATEMENT_TIME" && !a.mariaDB {
			return errors.New("MAX_STATEMENT_TIME resource limit is only supported by MariaDB.")
		}
		if limitColumns[name] == "" {
			return fmt.Errorf("resource_limits: key '%s' is unsupported.", name)
		}
		limit, err := strconv.Atoi(strings.TrimSpace(value.Str(v)))
		if f, isFloat := v.(float64); isFloat {
			limit, err = int(f), nil
		}
		if err != nil {
			return module.Failf(nil, "Can't convert value '%s' to integer.", value.Str(v))
		}
		if current, err := strconv.ParseFloat(value.Str(a.row.Value(limitColumns[name])), 64); err != nil || current != float64(limit) {
			clauses += fmt.Sprintf(" %s %d", name, limit)
		}
	}
	if clauses == "" {
		return nil
	}
	a.changed = true
	return a.alter("WITH" + clauses)
}

// setAttributes also reports them.
func (a *account) setAttributes() error {
	if !a.has(userAttributes) {
		return nil
	}
	current, err := a.currentAttributes()
	if err != nil {
		return err
	}
	patch := value.NewDict(0)
	var described []string
	for name, v := range a.Args.Dict("attributes").Named() {
		if current.Has(name) && value.Equal(current.Value(name), v) {
			continue
		}
		patch.Put(name, v)
		described = append(described, name+": "+value.Str(v))
		if current.Put(name, v); v == nil {
			current.Delete(name)
		}
	}
	if patch.Len() > 0 {
		a.note("Attributes updated: " + strings.Join(described, ", "))
		text, _ := value.JSON(patch, value.JSONOptions{ASCII: true}) // it came as JSON
		err = a.alter("ATTRIBUTE " + a.literal(text))
	}
	if err == nil && patch.Len() > 0 && !a.Check {
		current, err = a.currentAttributes() // the server merges mappings
	}
	if a.attributes = current; current.Len() == 0 {
		a.attributes = nil
	}
	return err
}

func (a *account) currentAttributes() (*value.Dict, error) {
	row, err := a.session.row("SELECT ATTRIBUTE AS json FROM information_schema.USER_ATTRIBUTES" + a.where())
	parsed, _ := value.ParseJSON([]byte(row.Text("json"))) // an account without any has NULL
	attributes, _ := parsed.(*value.Dict)
	return value.NewDict(0).Update(attributes), err
}
