# Three "hosts" that are all this machine, so that the demo needs no SSH and no root.
all:
  vars:
    ansible_connection: local
  children:
    web:
      hosts:
        web1: {site_port: 8001}
        web2: {site_port: 8002}
    balancers:
      hosts:
        front:
