# Installing and packaging, as docs/install.md describes them. The Makefile includes this.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
PREFIX ?= /usr/local

.PHONY: install dist check-dist
install: build
	scripts/install.sh '$(DESTDIR)$(PREFIX)'

dist: build
	scripts/dist.sh $(PLATFORMS)

check-dist:
	scripts/check-dist.sh
