package pyssl

import (
	"crypto/tls"
	"errors"
	"slices"
	"strings"
)

// suite is a cipher suite of TLS 1.2 that Go has.
type suite struct {
	id uint16
	// keywords are OpenSSL's name for it, and then the groups that it is in.
	keywords string
}

const (
	ecdheECDSA = " ECDHE EECDH ECDH kECDHE kEECDH ECDSA aECDSA"
	ecdheRSA   = " ECDHE EECDH ECDH kECDHE kEECDH aRSA"
	plainRSA   = " RSA kRSA aRSA"
	gcm        = " AES AESGCM TLSv1.2"
	chacha     = " CHACHA20 TLSv1.2"
	cbcSHA1    = " AES CBC SHA SHA1"
	cbcSHA256  = " AES CBC SHA256 TLSv1.2"
)

// suites holds those that OpenSSL offers by default. Go's own default lacks RSA key exchange, which is all that older
// appliances have.
var suites = []suite{
	{tls.TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, "ECDHE-ECDSA-AES256-GCM-SHA384 AES256" + ecdheECDSA + gcm},
	{tls.TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384, "ECDHE-RSA-AES256-GCM-SHA384 AES256" + ecdheRSA + gcm},
	{tls.TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256, "ECDHE-ECDSA-CHACHA20-POLY1305" + ecdheECDSA + chacha},
	{tls.TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256, "ECDHE-RSA-CHACHA20-POLY1305" + ecdheRSA + chacha},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256, "ECDHE-ECDSA-AES128-GCM-SHA256 AES128" + ecdheECDSA + gcm},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256, "ECDHE-RSA-AES128-GCM-SHA256 AES128" + ecdheRSA + gcm},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, "ECDHE-ECDSA-AES128-SHA256 AES128" + ecdheECDSA + cbcSHA256},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256, "ECDHE-RSA-AES128-SHA256 AES128" + ecdheRSA + cbcSHA256},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA, "ECDHE-ECDSA-AES256-SHA AES256 TLSv1" + ecdheECDSA + cbcSHA1},
	{tls.TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA, "ECDHE-RSA-AES256-SHA AES256 TLSv1" + ecdheRSA + cbcSHA1},
	{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA, "ECDHE-ECDSA-AES128-SHA AES128 TLSv1" + ecdheECDSA + cbcSHA1},
	{tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA, "ECDHE-RSA-AES128-SHA AES128 TLSv1" + ecdheRSA + cbcSHA1},
	{tls.TLS_RSA_WITH_AES_256_GCM_SHA384, "AES256-GCM-SHA384 AES256" + plainRSA + gcm},
	{tls.TLS_RSA_WITH_AES_128_GCM_SHA256, "AES128-GCM-SHA256 AES128" + plainRSA + gcm},
	{tls.TLS_RSA_WITH_AES_128_CBC_SHA256, "AES128-SHA256 AES128" + plainRSA + cbcSHA256},
	{tls.TLS_RSA_WITH_AES_256_CBC_SHA, "AES256-SHA AES256 SSLv3" + plainRSA + cbcSHA1},
	{tls.TLS_RSA_WITH_AES_128_CBC_SHA, "AES128-SHA AES128 SSLv3" + plainRSA + cbcSHA1},
}

// matches reads a selector such as ECDHE+AESGCM, all of whose keywords must hold.
func (s suite) matches(selector string) bool {
	own := append(strings.Fields(s.keywords), "ALL", "DEFAULT", "HIGH")
	for keyword := range strings.SplitSeq(selector, "+") {
		if !slices.Contains(own, keyword) {
			return false
		}
	}
	return true
}

// cipherSuites reads a cipher list, as ciphers(1) describes it. As in OpenSSL, it has no bearing on TLS 1.3, and a word
// that isn't known selects nothing. Go decides the order itself.
func cipherSuites(list []string) (chosen []uint16, err error) {
	if len(list) == 0 {
		list = []string{"DEFAULT"}
	}
	var banned []uint16
	for word := range strings.FieldsFuncSeq(strings.Join(list, ":"), func(r rune) bool { return strings.ContainsRune(":, ", r) }) {
		selector, _, _ := strings.Cut(strings.TrimLeft(word, "!-+"), "@") // @SECLEVEL and @STRENGTH select nothing
		for _, s := range suites {
			switch {
			case !s.matches(selector) || word[0] == '+':
			case word[0] == '!':
				banned = append(banned, s.id)
			case word[0] == '-':
				chosen = slices.DeleteFunc(chosen, func(id uint16) bool { return id == s.id })
			case !slices.Contains(chosen, s.id):
				chosen = append(chosen, s.id)
			}
		}
	}
	chosen = slices.DeleteFunc(chosen, func(id uint16) bool { return slices.Contains(banned, id) })
	if len(chosen) == 0 {
		return nil, errors.New("No cipher can be selected. goplay has AES and ChaCha20, with ECDHE or RSA key exchange")
	}
	return chosen, nil
}
