package journal

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"goplay/engine/internal/playbook"
	"goplay/engine/internal/task"
	"goplay/internal/base/value"
	"goplay/internal/sdk/module"
)

// digestBytes tells an edit from none. Nobody is out to make two digests collide.
const digestBytes = 8

// digestOf is the same for values that differ only in where and how they were written, or in how far they are trusted.
func digestOf(values ...value.Value) string {
	hash := sha256.New()
	feed(hash, value.Tuple(values))
	return hex.EncodeToString(hash.Sum(nil)[:digestBytes])
}

func feed(to io.Writer, v value.Value) {
	if secret := value.SecretOf(v); secret != nil {
		fmt.Fprintf(to, "vault %q", strings.Join(strings.Fields(secret.Envelope), ""))
		return
	}
	if text, isText := value.AsString(v); isText {
		text = strings.ReplaceAll(text, value.Omit, "\x00omit")
		fmt.Fprintf(to, "text %d %s", len(text), text)
		return
	}
	if items, isList := value.AsItems(v); isList {
		fmt.Fprintf(to, "list %d ", len(items))
		for _, item := range items {
			feed(to, item)
		}
		return
	}
	if dict, isDict := v.(*value.Dict); isDict {
		fmt.Fprintf(to, "dict %d ", dict.Len())
		for key, item := range dict.All() {
			feed(to, key)
			feed(to, item)
		}
		return
	}
	_ = json.NewEncoder(to).Encode(encode(v)) // a hash takes anything
}

// decisiveKeywords are the inherited ones that have a say in what a task does or gives.
var decisiveKeywords = []playbook.Keyword{
	playbook.Become, playbook.BecomeUser, playbook.CheckMode, playbook.DelegateFacts, playbook.DelegateTo, playbook.Environment,
	playbook.IgnoreErrors, playbook.IgnoreUnreachable, playbook.ModuleDefaults, playbook.NoLog, playbook.Notify, playbook.RunOnce,
	playbook.When,
}

// taskDigest changes with any edit of the task but of its tags, and with those keywords of what is around it.
func taskDigest(t *playbook.Task) string {
	written := t.Data.Copy()
	written.Delete("tags")
	written.Delete("debugger")
	if t.Data == nil { // nobody wrote it
		written = value.DictOf(t.Action, t.Args)
	}
	parts := []value.Value{written}
	if t.Role != nil {
		parts = append(parts, t.Role.Name)
	}
	for _, keyword := range decisiveKeywords {
		for _, setting := range t.Settings(keyword) {
			parts = append(parts, keyword.String(), setting.Value)
		}
	}
	return digestOf(parts...)
}

// callsDigest covers what each item was asked to do, and how that was judged.
func callsDigest(result *task.Result) string {
	var parts []value.Value
	for _, item := range result.Each() {
		parts = append(parts, int(item.Status()), item.Args, item.LoopVars, item.Data.Value("include"), item.Data.Value("include_args"),
			item.Delegate, value.ListOf(item.Notify), item.Changed() && item.Stores != module.StoreInventory)
	}
	return digestOf(parts...)
}

// digests remembers those of big values and of files, which many hosts read.
type digests struct{ known sync.Map }

func (d *digests) ofValue(v value.Value) string {
	const worthKeeping = 64
	if _, isTuple := v.(value.Tuple); isTuple || value.Size(v) < worthKeeping {
		return digestOf(v)
	}
	return remember(d, v, func() string { return digestOf(v) })
}

// remember computes once, however many hosts ask at a time.
func remember[T any](d *digests, key any, compute func() T) T {
	digest, known := d.known.Load(key)
	if !known {
		digest, _ = d.known.LoadOrStore(key, sync.OnceValue(compute))
	}
	return digest.(func() T)()
}
