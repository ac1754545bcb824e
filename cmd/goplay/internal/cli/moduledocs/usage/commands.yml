command:
  example: {name: Create the database once, command: {cmd: shopctl init, creates: /srv/shop/db}}
  returns:
    cmd: [list, The words of the command.]
    <<:
      - &output
        rc: [int, The exit code.]
        stdout: [str, The standard output.]
        stdout_lines: [list, "The same, line by line."]
        stderr: [str, The standard error.]
        stderr_lines: [list, "The same, line by line."]
      - &times
        start: [str, When it started.]
        end: [str, When it ended.]
        delta: [str, How long it took.]
shell:
  example: {name: Count the failed orders, shell: {cmd: grep FAILED /var/log/shop.log | wc -l}, register: failures, changed_when: false}
  returns:
    <<: [*output, *times]
    cmd: [str, The command line.]
raw:
  example: {name: Wake a host that can't run the agent, raw: uptime}
  returns: *output
script:
  example: {name: Run the project's migration there, script: {cmd: migrate.sh --quiet, creates: /srv/shop/migrated}}
  returns: *output
expect:
  example: {name: Accept the installer's question, expect: {command: /opt/shop/install, responses: {Continue: "yes"}}}
  returns:
    <<: *times
    cmd: [str, The command line.]
    rc: [int, The exit code.]
    stdout: [str, All that it printed.]
make:
  example: {name: Build and install, make: {chdir: /usr/src/shop, target: install, params: {PREFIX: /opt/shop}}}
  returns:
    command: [str, The command line.]
    stdout: [str, Its standard output.]
    stderr: [str, Its standard error.]
ping:
  example: {name: See that the host answers, ping: {data: hello}}
  returns:
    ping: [str, "The text of `data`."]
async_status:
  example: {name: Wait for the import, async_status: {jid: "{{ import_job.ansible_job_id }}"}, register: job, until: job is finished, retries: 60}
  returns:
    ansible_job_id: [str, The job's id.]
    finished: [int, "True once the job has ended. Its own result's keys are then here too."]
    results_file: [str, The file on the host that holds its state.]
    erased: [str, "The file that `mode: cleanup` removed."]
git:
  example: {name: Check out the release, git: {repo: "https://git.example.com/shop.git", dest: /opt/shop, version: v2.1}}
  returns:
    before: [str, "The commit that was checked out, or none."]
    after: [str, The one that is now.]
    remote_url_changed: [bool, Whether the remote's address was replaced.]
subversion:
  example: {name: Check out the trunk, subversion: {repo: "https://svn.example.com/shop/trunk", dest: /opt/shop}}
  returns:
    before: [list, The revision and the address before.]
    after: [list, The same afterwards.]
