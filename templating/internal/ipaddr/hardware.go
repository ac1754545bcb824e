package ipaddr

import (
	"encoding/hex"
	"fmt"
	"math/big"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/py"
)

// ParseMAC reads a 48-bit hardware address in groups of any of the usual sizes.
func ParseMAC(text string) ([]byte, bool) {
	const digits = 12
	groups := strings.Split(strings.NewReplacer("-", ":", ".", ":").Replace(text), ":")
	if count := len(groups); count == 3 || count == 6 {
		for i, group := range groups {
			groups[i] = strings.Repeat("0", max(0, digits/count-len(group))) + group
		}
	}
	octets, err := hex.DecodeString(strings.Join(groups, ""))
	return octets, err == nil && len(octets) == digits/2
}

// FormatMAC spells a hardware address in one of the hwaddr filter's styles.
func FormatMAC(mac []byte, style string) (value.Value, error) {
	switch style {
	case "bool":
		return true, nil
	case "int":
		return py.FromBig(new(big.Int).SetBytes(mac)), nil
	case "bare":
		return fmt.Sprintf("%X", mac), nil
	case "cisco":
		return fmt.Sprintf("%x.%x.%x", mac[:2], mac[2:4], mac[4:]), nil
	case "eui48", "win":
		return strings.ReplaceAll(fmt.Sprintf("% X", mac), " ", "-"), nil
	case "linux":
		return strings.ReplaceAll(fmt.Sprintf("% x", mac), " ", ":"), nil
	case "pgsql", "postgresql", "psql":
		return fmt.Sprintf("%x:%x", mac[:3], mac[3:]), nil
	case "unix":
		return fmt.Sprintf("%x:%x:%x:%x:%x:%x", mac[0], mac[1], mac[2], mac[3], mac[4], mac[5]), nil
	}
	return nil, fmt.Errorf("unknown filter type: %s", style)
}
