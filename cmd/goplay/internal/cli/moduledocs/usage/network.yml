get_url:
  example: {name: Download the release, get_url: {url: "https://example.com/shop-2.1.tar.gz", dest: /var/cache/shop.tar.gz, mode: "0644"}}
  returns:
    dest: [str, The file's path.]
    url: [str, The address.]
    status_code: [int, The answer's status.]
    checksum_src: [str, The SHA-1 of what was downloaded.]
    checksum_dest: [str, "That of the file before, or none."]
    elapsed: [int, The seconds that it took.]
uri:
  example: {name: Announce the release, uri: {url: "https://example.com/api/releases", method: POST, body_format: json, body: {version: "2.1"}, status_code: [201]}}
  returns:
    status: [int, "The answer's status. Each of its headers is a key too, such as `content_type`."]
    url: [str, The address after any redirects.]
    redirected: [bool, Whether there was one.]
    content: [str, "The body, with `return_content`."]
    json: [raw, "The body as data, if it is JSON."]
    cookies: [dict, The cookies that were set.]
    elapsed: [int, The seconds that it took.]
wait_for:
  example: {name: Wait until the shop listens, wait_for: {port: 8080, timeout: 60}}
  returns:
    elapsed: &waited [int, The seconds that it waited.]
    match_groups: [list, The groups of `search_regex`.]
    match_groupdict: [dict, Its named groups.]
wait_for_connection:
  example: {name: Wait for the new machine, wait_for_connection: {timeout: 300}}
  returns:
    elapsed: *waited
firewalld:
  example: {name: Open the web's port, firewalld: {service: https, state: enabled, permanent: true, immediate: true}}
  returns:
    msg: [str, What was done.]
iptables:
  example: {name: Let the web's port in, iptables: {chain: INPUT, protocol: tcp, destination_port: "443", jump: ACCEPT}}
  returns:
    rule: [str, The rule as arguments of iptables.]
    table: [str, Its table.]
    chain: [str, Its chain.]
ufw:
  example: {name: Let the web's port in, ufw: {rule: allow, to_port: "443", proto: tcp}}
  returns:
    commands: [list, The ufw commands that were run.]
    msg: [str, The firewall's status afterwards.]
known_hosts:
  example: {name: Forget the old build server, known_hosts: {name: build.example.com, state: absent}}
  returns:
    path: [str, The file's path.]
