package vars

import (
	"goplay/internal/base/diag"
	"goplay/internal/base/value"
	"goplay/internal/format/vault"
	"goplay/internal/format/yaml"
)

// typeKey names the class of a wrapper or a tag, in the cache of Ansible 2.19 and later.
const typeKey = "__ansible_type"

const secretTag = "VaultedValue"

// untag removes the wrappers in which a cache file stores a value's origin, trust and encryption.
func untag(v value.Value, path string, keys *vault.Keyring) value.Value {
	inner := func(item value.Value) value.Value { return untag(item, path, keys) }
	switch v := v.(type) {
	case *value.List:
		for i, item := range v.Items {
			v.Items[i] = inner(item)
		}
	case *value.Dict:
		if secret := taggedSecret(v); secret != nil {
			return secret
		}
		if v.Has(typeKey) && v.Has("value") {
			return inner(v.Value("value"))
		}
		if text, ok := v.Get("__ansible_unsafe"); ok {
			return text
		}
		if envelope, ok := value.AsString(v.Value(value.VaultKey)); ok {
			return yaml.Vaulted(envelope, diag.Pos{File: path}, keys.Decrypt)
		}
		return v.Map(inner)
	}
	return v
}

// tagSecret stores a secret as Ansible 2.19 and later do: its text, with the encrypted form as a tag.
func tagSecret(secret value.Value) value.Value {
	tag := value.DictOf("ciphertext", value.SecretOf(secret).Envelope, typeKey, secretTag)
	return value.DictOf("value", value.Str(secret), "tags", value.NewList(tag), typeKey, "_AnsibleTaggedStr")
}

// taggedSecret reads what tagSecret wrote, and gives nil for anything else.
func taggedSecret(wrapper *value.Dict) *value.Vaulted {
	if !wrapper.Has(typeKey) {
		return nil
	}
	for _, tag := range value.Listed(wrapper.Value("tags")) {
		if tag, ok := tag.(*value.Dict); ok && tag.Text(typeKey) == secretTag {
			return value.KnownSecret(tag.Text("ciphertext"), wrapper.Text("value"))
		}
	}
	return nil
}
