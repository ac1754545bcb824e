---
# The releases of ansible-core that the collection works with.
requires_ansible: ">=2.15.0"
