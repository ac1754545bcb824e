---
# Variables that @name@ keeps to itself.
