---
- name: Try the role
  hosts: localhost
  roles:
    - @quoted@
