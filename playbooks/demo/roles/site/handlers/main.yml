- name: Reload
  ansible.builtin.command: touch {{ site_folder | quote }}/reloaded
