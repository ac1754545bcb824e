setup:
  example: {name: Learn the addresses again, setup: {gather_subset: [network]}}
  returns: &facts
    ansible_facts: [dict, What was learnt of the host.]
gather_facts:
  example: {name: Gather what a play would, gather_facts: {}}
  returns: *facts
getent:
  example: {name: Look the shop's user up, getent: {database: passwd, key: shop}}
  returns:
    ansible_facts: [dict, "`getent_` and the database's name, which has each entry's fields under its key."]
alternatives:
  example: {name: Choose the editor, alternatives: {name: editor, path: /usr/bin/vim.basic}}
  returns:
    msg: [str, What was done.]
authorized_key:
  example: {name: Let the release key in, authorized_key: {user: deploy, key: "{{ lookup('file', 'release.pub') }}"}}
  returns:
    keyfile: [str, The file of keys.]
    user: [str, Its user.]
    key: [str, The keys that were given.]
user:
  example: {name: Make the shop's user, user: {name: shop, system: true, home: /srv/shop, shell: /usr/sbin/nologin}}
  returns:
    name: [str, The user's name.]
    uid: [int, The user's number.]
    group: [int, The number of the main group.]
    home: [str, The home folder.]
    shell: [str, The login shell.]
    ssh_public_key: [str, "The key, with `generate_ssh_key`."]
group:
  example: {name: Make the shop's group, group: {name: shop, system: true}}
  returns:
    name: [str, The group's name.]
    gid: [int, Its number.]
cron:
  example: {name: Back up each night, cron: {name: backup, hour: "3", minute: "15", job: /usr/local/bin/backup}}
  returns:
    jobs: [list, The names of the jobs in that table.]
    envs: [list, The names of its variables.]
    backup_file: [str, "Where the old table went, with `backup`."]
filesystem:
  example: {name: Format the data disk, filesystem: {dev: /dev/vdb, fstype: ext4}}
  returns: {}
mount:
  example: {name: Mount the data disk, mount: {path: /srv, src: /dev/vdb, fstype: ext4, state: mounted}}
  returns:
    name: [str, The mount point.]
    fstab: [str, The table that lists it.]
    backup_file: [str, "Where the old table went, with `backup`."]
hostname:
  example: {name: Name the host as the inventory does, hostname: {name: "{{ inventory_hostname }}"}}
  returns:
    name: [str, The new name.]
    ansible_facts: [dict, "The facts that follow from it, such as `ansible_fqdn`."]
locale_gen:
  example: {name: Build the German locale, locale_gen: {name: [de_DE.UTF-8]}}
  returns:
    name: [list, The locales that were named.]
modprobe:
  example: {name: Load the bridge's filter, modprobe: {name: br_netfilter}}
  returns:
    name: [str, The kernel module.]
    state: [str, The state that was asked for.]
pam_limits:
  example: {name: Allow the shop more files, pam_limits: {domain: shop, limit_type: soft, limit_item: nofile, value: "65536"}}
  returns:
    msg: [str, The limit's line.]
reboot:
  example: {name: Start the new kernel, reboot: {reboot_timeout: 900}}
  returns:
    rebooted: [bool, Whether the host went down.]
    elapsed: [int, The seconds until it was back.]
seboolean:
  example: {name: Let the web server reach the shop, seboolean: {name: httpd_can_network_connect, state: true, persistent: true}}
  returns:
    name: [str, The boolean.]
    state: [bool, Its value.]
selinux:
  example: {name: Enforce the policy, selinux: {policy: targeted, state: enforcing}}
  returns:
    reboot_required: [bool, Whether the state holds only after a reboot.]
    msg: [str, What was done.]
service:
  example: {name: Keep the shop running, service: {name: shop, state: started, enabled: true}}
  returns: &service
    name: [str, The service.]
    state: [str, "Its state, if one was asked for."]
    enabled: [bool, "Whether it starts at boot, if that was asked for."]
systemd_service:
  example: {name: Restart the shop with its new unit, systemd_service: {name: shop, state: restarted, daemon_reload: true}}
  returns:
    <<: *service
    status: [dict, "The unit's properties before the task, as `systemctl show` gives them."]
sysvinit:
  example: {name: Keep the shop running, sysvinit: {name: shop, state: started, enabled: true}}
  returns:
    name: [str, The service.]
    status: [dict, What was done to its state and to its run levels.]
service_facts:
  example: {name: Learn which services there are, service_facts: {}}
  returns:
    ansible_facts: [dict, "`services`, which has each one's `state`, `status` and `source` under its name."]
sysctl:
  example: {name: Forward packets, sysctl: {name: net.ipv4.ip_forward, value: "1", sysctl_set: true}}
  returns: {}
timezone:
  example: {name: Keep the clock in UTC, timezone: {name: Etc/UTC}}
  returns:
    msg: [str, "What was done, if anything."]
