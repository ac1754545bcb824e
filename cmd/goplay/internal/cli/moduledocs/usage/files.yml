copy:
  example: {name: Install the banner, copy: {src: motd, dest: /etc/motd, mode: "0644"}}
  returns: &written
    dest: [str, The file's path on the host.]
    checksum: [str, The SHA-1 of its content.]
    backup_file: &backup [str, "Where the old content went, with `backup`."]
    <<: &attributes
      mode: [str, "The permissions, in octal."]
      owner: [str, The owner's name.]
      group: [str, The group's name.]
      uid: [int, The owner's number.]
      gid: [int, The group's number.]
      size: [int, The size in bytes.]
      state: [str, "What is at the path now, such as `file` or `directory`."]
template:
  example: {name: Configure the shop, template: {src: shop.conf.j2, dest: /etc/shop.conf, mode: "0640", backup: true}}
  returns: *written
assemble:
  example: {name: Join the rules into one file, assemble: {src: /etc/shop/rules.d, dest: /etc/shop/rules}}
  returns: *written
file:
  example: {name: Make the data folder, file: {path: /srv/shop, state: directory, owner: shop, mode: "0750"}}
  returns:
    path: [str, "The path, for a file or a folder."]
    dest: [str, "The path, for a link or after `touch`."]
    <<: *attributes
acl:
  example: {name: Let the auditor read the logs, acl: {path: /var/log/shop, entity: auditor, etype: user, permissions: rx, state: present}}
  returns:
    acl: [list, The path's entries afterwards.]
archive:
  example: {name: Pack the uploads, archive: {path: [/srv/shop/uploads], dest: /var/backups/uploads.tar.gz}}
  returns:
    dest: [str, The archive's path.]
    archived: [list, The paths that went into it.]
    arcroot: [str, The folder that their names are relative to.]
    missing: [list, The paths that were named and don't exist.]
    dest_state: [str, "One of `archive`, `compress`, `incomplete` and `absent`."]
unarchive:
  example: {name: Unpack the release, unarchive: {src: shop-2.1.tar.gz, dest: /opt, creates: /opt/shop-2.1}}
  returns:
    dest: [str, The folder that it was unpacked into.]
    handler: [str, The kind of archive.]
    files: [list, "The names in the archive, with `list_files`."]
blockinfile:
  example:
    name: Name the databases
    blockinfile: {path: /etc/hosts, block: "10.0.0.5 db1\n10.0.0.6 db2\n"}
  returns: &edited
    msg: [str, What was done to the file.]
    backup_file: *backup
lineinfile:
  example: {name: Forbid logins with a password, lineinfile: {path: /etc/ssh/sshd_config, regexp: "^#?PasswordAuthentication", line: PasswordAuthentication no}}
  returns:
    msg: [str, What was done to the file.]
    backup: *backup
    found: [int, "How many lines were removed, with `state: absent`."]
replace:
  example: {name: Move to the new mirror, replace: {path: /etc/shop.conf, regexp: 'mirror1\.', replace: mirror2.}}
  returns: *edited
ini_file:
  example: {name: Set the cache's size, ini_file: {path: /etc/shop.ini, section: cache, option: size, value: 256M}}
  returns:
    path: [str, The file's path.]
    <<: *edited
fetch:
  example: {name: Collect each host's log, fetch: {src: /var/log/shop.log, dest: logs}}
  returns:
    dest: [str, The copy's path on the controller.]
    checksum: [str, The SHA-1 of the copy.]
find:
  example: {name: List the logs older than a month, find: {paths: [/var/log/shop], patterns: ["*.log"], age: 30d}, register: old}
  returns:
    files: [list, "A dict for each match, with its `path`, `size`, `mode`, `mtime` and more."]
    matched: [int, How many there are.]
    examined: [int, How many entries were looked at.]
    skipped_paths: [dict, "The folders that could not be read, each with the reason."]
slurp:
  example: {name: Read the machine's id, slurp: {src: /etc/machine-id}, register: machine}
  returns:
    content: [str, "The file's bytes, in Base64."]
    encoding: [str, Always `base64`.]
    source: [str, The file's path.]
stat:
  example: {name: Look for an earlier installation, stat: {path: /opt/shop}, register: earlier}
  returns:
    stat: [dict, "`exists`, and if it does `isdir`, `islnk`, `mode`, `size`, `mtime`, `checksum`, `pw_name` and more."]
synchronize:
  example: {name: Mirror the site, synchronize: {src: site/, dest: /srv/www, delete: true}}
  returns:
    cmd: [str, The rsync command.]
    rc: [int, Its exit code.]
    stdout_lines: [list, A line for each change.]
tempfile:
  example: {name: Make a folder to build in, tempfile: {state: directory, suffix: .build}, register: work}
  returns:
    path: [str, The new file or folder.]
