package:
  example: {name: Install rsync with the host's own manager, package: {name: rsync, state: present}}
  returns: {}
apt:
  example: {name: Install the web server, apt: {name: [nginx], update_cache: true, cache_valid_time: 3600}}
  returns:
    cache_updated: &refreshed [bool, Whether the lists of packages were fetched again.]
    cache_update_time: [int, "When they last were, in seconds since 1970."]
    <<: &output
      stdout: [str, "The package manager's standard output, if it ran."]
      stderr: [str, Its standard error.]
apt_key:
  example: {name: Trust the vendor's key, apt_key: {url: "https://example.com/key.asc", keyring: /etc/apt/trusted.gpg.d/vendor.gpg}}
  returns:
    before: [list, The keys' ids before.]
    after: [list, "Those afterwards, if anything changed."]
    fp: [str, The key's fingerprint.]
apt_repository:
  example: {name: Add the vendor's packages, apt_repository: {repo: "deb https://example.com/debian stable main", filename: vendor}}
  returns:
    repo: [str, The source's line.]
    sources_added: [list, The files that were made.]
    sources_removed: [list, The files that were deleted.]
deb822_repository:
  example: {name: Add the vendor's packages, deb822_repository: {name: vendor, uris: ["https://example.com/debian"], suites: [stable], components: [main]}}
  returns:
    dest: [str, The source's file.]
    repo: [str, Its content.]
    key_filename: [str, The file of a key that was downloaded.]
debconf:
  example: {name: Answer the time zone's question, debconf: {name: tzdata, question: tzdata/Areas, vtype: select, value: Europe}}
  returns:
    current: [dict, "The new answer, or all of the package's if no question is named."]
    previous: [dict, The answer that it replaced.]
dpkg_selections:
  example: {name: Keep the database at its version, dpkg_selections: {name: postgresql, selection: hold}}
  returns:
    before: [str, The selection before.]
    after: [str, The selection afterwards.]
dnf:
  example: {name: Install the web server, dnf: {name: [nginx], state: present}}
  returns: &transaction
    results: [list, "A line for each package that was installed or removed, or the packages that `list` asked for."]
    rc: [int, 0 after a success.]
    failures: [list, "What went wrong, after a failure."]
dnf5:
  example: {name: Upgrade the web server, dnf5: {name: [nginx], state: latest}}
  returns: *transaction
yum:
  example: {name: Remove the mail server, yum: {name: [postfix], state: absent}}
  returns: *transaction
yum_repository:
  example: {name: Add the vendor's packages, yum_repository: {name: vendor, description: The vendor's packages, baseurl: ["https://example.com/el9"]}}
  returns:
    repo: [str, The repository's name.]
    state: [str, The state that was asked for.]
rpm_key:
  example: {name: Trust the vendor's key, rpm_key: {key: "https://example.com/key.asc"}}
  returns: {}
pacman:
  example: {name: Install the web server, pacman: {name: [nginx], update_cache: true}}
  returns:
    packages: [list, The packages that were changed.]
    cache_updated: *refreshed
    <<: *output
zypper:
  example: {name: Install the web server, zypper: {name: [nginx], state: present}}
  returns:
    rc: [int, The exit code of zypper.]
    <<: *output
zypper_repository:
  example: {name: Add the vendor's packages, zypper_repository: {name: vendor, repo: "https://example.com/suse"}}
  returns:
    repodata: [dict, The repository's settings.]
    state: [str, The state that was asked for.]
pip:
  example: {name: Install the shop's libraries, pip: {requirements: /opt/shop/requirements.txt, virtualenv: /opt/shop/venv}}
  returns:
    cmd: [list, The pip command.]
    name: [list, The packages that were named.]
    <<: *output
package_facts:
  example: {name: Learn what is installed, package_facts: {manager: [auto]}}
  returns:
    ansible_facts: [dict, "`packages`, which has for each name a list of its installed versions."]
