site_folder: "{{ root }}/{{ inventory_hostname }}"
site_pages: [home, about]
