package postgresql

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/xdg-go/stringprep"
)

var (
	scramPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([\w+/=]+)\$[\w+/=]+:[\w+/=]+$`)
	})
	md5Pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^md5[0-9a-f]{32}$`) })
)

func md5Hash(password, user string) string {
	return fmt.Sprintf("md5%x", md5.Sum([]byte(password+user)))
}

// scramHash is the verifier of RFC 5802, as PostgreSQL stores it.
func scramHash(password string, salt []byte, iterations int) (string, error) {
	if prepared, err := stringprep.SASLprep.Prepare(password); err == nil && prepared != "" {
		password = prepared // the server too uses one that SASLprep refuses as it is
	}
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	key := func(purpose string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(stored[:]), encode(key("Server Key"))), err
}

// scramMatches reports whether a stored verifier is that of the password.
func scramMatches(stored, password string) bool {
	parts := scramPattern().FindStringSubmatch(stored)
	iterations, _ := strconv.Atoi(parts[1])              // a bad count or salt
	salt, _ := base64.StdEncoding.DecodeString(parts[2]) // only fails to match
	hash, err := scramHash(password, salt, iterations)
	return err == nil && hash == stored
}

// passwordRules are what the server would do with a password.
type passwordRules struct {
	scram      bool
	iterations int
	// checked says that an extension judges its strength, which needs the text.
	checked bool
}

func (r *role) passwordRules() (passwordRules, error) {
	// pg_settings leaves out what this release lacks, and what the user may not see.
	row, err := r.row(`SELECT current_setting('password_encryption') = 'scram-sha-256' AS scram,
		coalesce((SELECT setting::int FROM pg_settings WHERE name = 'scram_iterations'), 4096) AS iterations,
		EXISTS (SELECT 1 FROM pg_settings WHERE name LIKE '%preload_libraries' AND setting ~ 'passwordcheck|credcheck|passwordpolicy') AS checked`)
	iterations, _ := row.Value("iterations").(int)
	return passwordRules{scram: row.True("scram"), iterations: iterations, checked: row.True("checked")}, err
}

// passwordToSend is the hash that the server would make, as a statement may end up in the server's log.
func (r *role) passwordToSend() (string, error) {
	password := r.Args.String("password")
	rules, err := r.passwordRules()
	isHash := scramPattern().MatchString(password) || md5Pattern().MatchString(password)
	isStoredPlain := !r.Args.Bool("encrypted") && r.version < 100000
	switch {
	case err != nil || isHash || isStoredPlain || rules.checked:
		return password, err
	case !rules.scram:
		return md5Hash(password, r.name), nil
	}
	salt := make([]byte, 16)
	rand.Read(salt)
	return scramHash(password, salt, rules.iterations)
}

// passwordDiffers is true of any password if the user may not read the stored one.
func (r *role) passwordDiffers() (bool, error) {
	if !r.Args.Given("password") {
		return false, nil
	}
	access, err := r.row("SELECT has_table_privilege('pg_catalog.pg_authid', 'SELECT') AS granted")
	if err != nil || !access.True("granted") {
		return true, err
	}
	row, err := r.row("SELECT rolpassword FROM pg_catalog.pg_authid WHERE rolname = $1", r.name)
	password, stored := r.Args.String("password"), row.Text("rolpassword")
	switch {
	case err != nil || password == stored:
		return false, err
	case password == "" || scramPattern().MatchString(password):
		return true, nil
	case scramPattern().MatchString(stored):
		return !scramMatches(stored, password), nil
	case !r.Args.Bool("encrypted"):
		return true, nil
	}
	// An MD5 hash is replaced once the server prefers SCRAM.
	rules, err := r.passwordRules()
	return rules.scram || stored != md5Hash(password, r.name), err
}
