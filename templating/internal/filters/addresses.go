package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"goplay/internal/base/value"
	"goplay/templating/internal/ipaddr"
	"goplay/templating/internal/py"
)

func addressFilters() map[string]filter {
	return map[string]filter{
		"ipaddr": queryAddress(0), "ipv4": queryAddress(4), "ipv6": queryAddress(6), "ipwrap": wrapAddress, "ipmath": addressMath,
		"ipsubnet": subnet, "nthhost": nthHost, "next_nth_usable": nthUsable(false), "previous_nth_usable": nthUsable(true),
		"network_in_network": networkIn(false), "network_in_usable": networkIn(true), "reduce_on_network": reduceOnNetwork,
		"cidr_merge": mergeNetworks, "ip4_hex": addressInHex, "slaac": slaac, "hwaddr": hardwareAddress, "macaddr": hardwareAddress,
	}
}

func networkOf(v Value) (ipaddr.Network, bool) { return ipaddr.Parse(value.Str(v), 0) }

func requireNetwork(v Value, args Args) (ipaddr.Network, error) {
	network, ok := networkOf(v)
	if !ok {
		return network, fmt.Errorf("You must pass a valid IP address or network; %s is invalid for %s", value.Str(v), args.Name)
	}
	return network, nil
}

// bindInteger binds a filter's one argument, which may be spelt as text.
func bindInteger(args Args, name string) (*big.Int, error) {
	var given Value
	if err := args.Bind(name, &given); err != nil {
		return nil, err
	}
	parsed, err := py.ToInt(given)
	n, _ := py.AsBig(parsed)
	return n, err
}

func checkAddressInput(input Value, args Args) error {
	if input == nil || isMapping(input) {
		return py.TypeErrorf("Unrecognized type <%s> for %s filter <value>", pyType(input), args.Name)
	}
	return nil
}

func queryAddress(fixedVersion int) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		var query, alias Value = "", nil
		version := fixedVersion
		if err := cmp.Or(args.Bind("query?", &query, "version?", &version, "alias?", &alias), checkAddressInput(input, args)); err != nil {
			return nil, err
		}
		answer := func(item Value) (Value, error) {
			if !value.Truthy(item) {
				return false, py.Defined(item)
			}
			return ipaddr.Query(value.Str(item), value.Str(query), version)
		}
		items, isList := value.AsItems(input)
		if !isList {
			return answer(input)
		}
		answers, err := mapItems(items, answer)
		return value.NewList(slices.DeleteFunc(answers, func(v Value) bool { return !value.Truthy(v) })...), err
	}
}

// wrapAddress puts IPv6 addresses in brackets, and leaves everything else, such as host names, alone.
func wrapAddress(_ Context, input Value, args Args) (Value, error) {
	wrap := func(item Value) (Value, error) {
		if wrapped, _ := ipaddr.Query(value.Str(item), "wrap", 0); wrapped != false {
			return wrapped, nil
		}
		return item, py.Defined(item)
	}
	if items, isList := value.AsItems(input); isList {
		wrapped, err := mapItems(items, wrap)
		return value.NewList(wrapped...), cmp.Or(err, args.Bind())
	}
	if _, err := bindText(input, args); err != nil {
		return nil, err
	}
	return wrap(input)
}

func addressMath(_ Context, input Value, args Args) (Value, error) {
	amount, amountErr := bindInteger(args, "amount")
	network, err := requireNetwork(input, args)
	if err = cmp.Or(err, amountErr); err != nil {
		return nil, err
	}
	if moved := ipaddr.Add(network.Addr(), amount); moved.IsValid() {
		return ipaddr.Text(moved), nil
	}
	return nil, errors.New("result outside valid IP address boundary!")
}

func nthHost(_ Context, input Value, args Args) (Value, error) {
	index, err := bindInteger(args, "query")
	if network, ok := networkOf(input); ok && err == nil {
		if address, inside := network.Nth(index); inside {
			return ipaddr.Text(address), nil
		}
	}
	return false, err
}

func nthUsable(backwards bool) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		offset, err := bindInteger(args, "offset")
		network, ok := networkOf(input)
		if err != nil || !ok {
			return false, err
		} else if backwards {
			offset = new(big.Int).Neg(offset)
		}
		return network.UsableAt(offset), nil
	}
}

func subnet(_ Context, input Value, args Args) (Value, error) {
	var query, position Value = "", nil
	network, ok := networkOf(input)
	if err := args.Bind("query?", &query, "index?", &position); err != nil || !ok {
		return false, err
	}
	if !value.Truthy(query) {
		return network.String(), nil
	}
	length, err := strconv.Atoi(value.Str(query))
	if err != nil {
		return subnetNumber(network, query, args)
	} else if length < 0 || length > network.Addr().BitLen() {
		return false, nil
	}
	parsed, _ := py.ToInt(position)
	index, indexed := py.AsBig(parsed)
	switch {
	case network.HostBits() == 0:
		// For a single address the choice is among the networks that hold it, the largest first.
		choices, step := network.Bits()-length, 0
		if indexed && (!index.IsInt64() || index.Int64() >= int64(choices) || index.Int64() < -int64(choices)) {
			return false, nil
		} else if indexed {
			step = (int(index.Int64()) + choices) % choices
		}
		return network.Resized(length + step).String(), nil
	case !indexed && length < network.Bits():
		return nil, fmt.Errorf("Requested subnet size of %d is invalid", length)
	case !indexed:
		return new(big.Int).Lsh(big.NewInt(1), uint(length-network.Bits())).String(), nil
	}
	if address, inside := network.Nth(new(big.Int).Lsh(index, uint(network.Addr().BitLen()-length))); inside {
		return network.At(address).Resized(length).String(), nil
	}
	return false, nil
}

// subnetNumber says which of a larger network's subnets of its size this one is, counting from 1.
func subnetNumber(network ipaddr.Network, larger Value, args Args) (Value, error) {
	outer, err := requireNetwork(larger, args)
	if err != nil || !outer.Holds(network) {
		return nil, cmp.Or(err, fmt.Errorf("%s is not in the subnet %s", network, outer))
	}
	n := new(big.Int).Sub(ipaddr.Number(network.First()), ipaddr.Number(outer.First()))
	return n.Add(n.Rsh(n, uint(network.HostBits())), big.NewInt(1)).String(), nil
}

func networkIn(usableOnly bool) filter {
	return func(_ Context, input Value, args Args) (Value, error) {
		var other Value
		err := args.Bind("test", &other)
		outer, _ := networkOf(input)
		inner, ok := networkOf(other)
		return ok && outer.Holds(inner) && (!usableOnly || outer.IsUsable(inner.First()) && outer.IsUsable(inner.Last())), err
	}
}

func reduceOnNetwork(_ Context, input Value, args Args) (Value, error) {
	var network Value
	items, err := bindItems(input, args, "network", &network)
	outer, _ := networkOf(network)
	return value.NewList(slices.DeleteFunc(slices.Clone(items), func(item Value) bool {
		inner, _ := networkOf(item)
		return !outer.Holds(inner)
	})...), err
}

func mergeNetworks(_ Context, input Value, args Args) (Value, error) {
	action := "merge"
	items, err := bindItems(input, args, "action?", &action)
	networks := make([]ipaddr.Network, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		networks[i], err = requireNetwork(items[i], args)
	}
	switch {
	case err != nil:
		return nil, err
	case action == "merge":
		merged := value.NewList()
		for _, network := range ipaddr.Merge(networks) {
			merged.Items = append(merged.Items, network.String())
		}
		return merged, nil
	case action != "span":
		return nil, fmt.Errorf("cidr_merge: invalid action '%s'", action)
	case len(networks) == 0:
		return nil, nil
	}
	span := networks[0]
	for _, network := range networks {
		for !span.Holds(network) {
			if span = span.Resized(span.Bits() - 1); !span.IsValid() {
				return nil, errors.New("cidr_merge: cannot span both IPv4 and IPv6 addresses")
			}
		}
	}
	return span.String(), nil
}

func addressInHex(_ Context, input Value, args Args) (Value, error) {
	delimiter := ""
	network, err := requireNetwork(input, args)
	err = cmp.Or(args.Bind("delimiter?", &delimiter), err)
	return strings.ReplaceAll(fmt.Sprintf("% x", network.Addr().AsSlice()), " ", delimiter), err
}

// slaac makes the address that a machine would give itself from its hardware address (RFC 4291, appendix A).
func slaac(_ Context, input Value, args Args) (Value, error) {
	var hardware string
	err := args.Bind("query?", &hardware)
	network, isNetwork := networkOf(input)
	mac, isMAC := ipaddr.ParseMAC(hardware)
	if err != nil || !isNetwork || !isMAC || network.Version() != 6 {
		return false, err
	}
	identifier := new(big.Int).SetBytes([]byte{mac[0] ^ 2, mac[1], mac[2], 0xff, 0xfe, mac[3], mac[4], mac[5]})
	return ipaddr.Text(ipaddr.Add(network.First(), identifier)), nil
}

func hardwareAddress(_ Context, input Value, args Args) (Value, error) {
	var style, alias string
	text, err := bindAsText(input, args, "query?", &style, "alias?", &alias)
	switch mac, ok := ipaddr.ParseMAC(text); {
	case err != nil || !ok && (style == "" || style == "bool"):
		return nil, err
	case !ok:
		return nil, fmt.Errorf("%s: not a hardware address: %s", args.Name, text)
	case style == "":
		return text, nil
	default:
		return ipaddr.FormatMAC(mac, style)
	}
}
