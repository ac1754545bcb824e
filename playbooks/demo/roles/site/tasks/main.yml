- name: Make the site's folder
  ansible.builtin.file:
    path: "{{ site_folder }}"
    state: directory
    mode: "0755"
  diff: false

- name: Write its configuration
  ansible.builtin.template:
    src: site.conf.j2
    dest: "{{ site_folder }}/site.conf"
    mode: "0644"
  notify: Reload
