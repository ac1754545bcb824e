package object

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"goplay/internal/base/value"
)

func canonical(v value.Value) (string, error) {
	return value.JSON(v, value.JSONOptions{SortKeys: true, ASCII: true, ItemSeparator: ",", KeySeparator: ":"})
}

// Hash is the suffix that `kubectl create --append-hash` gives the name of a ConfigMap or a Secret.
func Hash(o *value.Dict) (string, error) {
	hashed := value.DictOf("data", "", "kind", o.Text("kind"), "name", Name(o))
	if o.Text("kind") == "Secret" {
		hashed.Set("type", o.Text("type"))
	}
	if o.Has("data") {
		hashed.Set("data", o.Value("data"))
	}
	text, err := canonical(hashed)
	sum := sha256.Sum256([]byte(text))
	// Without vowels or their look-alikes, a suffix spells no word.
	return strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t").Replace(hex.EncodeToString(sum[:5])), err
}
