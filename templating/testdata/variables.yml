n: 5
neg: -7
zero: 0
big: 12345678901234567890
f: 1.5
t: true
z: null
s: abc
e: ""
words: "  the Quick  brown fox "
csv: a,b,,c
uni: "Größe ñ 日本"
lines: "one\ntwo\r\n\nthree\n"
l: [1, a]
nums: [3, 1, 2, 1]
names: [web, DB, cache]
empty: []
d: {n: 5, z: null, s: "[1]"}
app: {name: shop, ports: [80, 443], tls: {enabled: true}}
users: [{name: ann, uid: 2, admin: true}, {name: bob, uid: 1, admin: false}]
tree: [{name: a, kids: [{name: b, kids: [{name: c}]}, {name: d}]}, {name: e}]
day: 2020-02-29
moment: 2021-03-04 05:06:07
list_text: "[1, 2]"
true_text: "True"
false_text: "false"
number_text: "5"
question: n == 4
unsafe: !unsafe "{{ n }}"
unsafe_list: !unsafe "[1]"
result: {stdout: !unsafe active, rc: 0}
bad: "{{ nope }}"
half: {a: 1, b: "{{ nope }}"}
selfish: {a: 1, b: "{{ selfish.a }}", c: "{{ selfish.get('a') }}"}
endless: "{{ endless }}"
via_n: "{{ n }}"
via_item: "{{ d.n }}"
via_none: "{{ z }}"
via_json: "{{ l | to_json }}"
via_unsafe_json: "{{ result | to_json }}"
quoted: "{% raw %}{{ n }}{% endraw %}"
broken: "{{ 1 / 0 }}"
templated_key: {"{{ s }}": 1}
tag: <i>
via_escape: "{{ tag | e }}"
aliased: {first: &shared {ports: [80]}, second: *shared, merged: {<<: *shared}}
twice: ["{{ nums }}", "{{ nums }}"]
via_twice: "{{ [nums, nums] }}"
