# Installing and packaging. The Makefile includes this.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

PREFIX ?= /usr/local
share = $(DESTDIR)$(PREFIX)/share
.PHONY: install dist
install: build
	install -d '$(DESTDIR)$(PREFIX)/bin' '$(share)/bash-completion/completions' '$(share)/zsh/site-functions' '$(share)/fish/vendor_completions.d'
	install bin/goplay '$(DESTDIR)$(PREFIX)/bin/goplay'
	bin/goplay completion bash >'$(share)/bash-completion/completions/goplay'
	bin/goplay completion zsh >'$(share)/zsh/site-functions/_goplay'
	bin/goplay completion fish >'$(share)/fish/vendor_completions.d/goplay.fish'

dist: build
	GO=$(GO) scripts/dist.sh $(PLATFORMS)
