"""The controller's side of goplay's Python bridge. It imports the user's Ansible, and holds none of it."""
