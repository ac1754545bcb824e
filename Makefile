GO ?= go
export CGO_ENABLED = 0
export GOFLAGS += -trimpath

# CASE narrows a run to one area or case, as in CASE=files or CASE=files/copy.
CASE ?=
# ANSIBLE lists the bin folders of real Ansible, separated by colons. The first is the main reference.
ANSIBLE ?= $(patsubst %/,%,$(dir $(shell command -v ansible-playbook)))
# RECORD=1 rewrites each case's `cmp` files from what real Ansible prints.
RECORD ?=
TESTFLAGS ?=
# AGENT_ARCHS lists the Linux architectures whose agents go inside bin/goplay.
AGENT_ARCHS ?= amd64 arm64

python_files = $(shell git ls-files '*.py')
pack = GOOS= GOARCH= $(GO) run ./internal/remote/agentbin/pack
link = scripts/link.sh bin/goplay
cases = $(GO) test -count=1 -timeout 60m $(TESTFLAGS) ./internal/testkit/cases
with_goplay = GOPLAY=$(CURDIR)/bin/goplay
with_ansible = GOPLAY_TEST_ANSIBLE='$(or $(ANSIBLE),$(error no ansible-playbook on PATH: set ANSIBLE to its folder))' GOPLAY_TEST_RECORD=$(RECORD)

.PHONY: build agents quick test cases e2e conform conform-e2e demo lint clean

# build divides the agent into its parts, and compresses them well. quick has one whole agent, for this machine alone.
build: agents
	$(link)

agents:
	$(pack) -split bin/agents internal/remote/agentbin/packed $(AGENT_ARCHS)

quick:
	$(pack) bin/agents internal/remote/agentbin/packed $(shell $(GO) env GOHOSTARCH)
	$(link)

test: quick
	$(with_goplay) $(GO) test $(TESTFLAGS) ./...

cases: quick
	$(with_goplay) $(cases) -run 'TestLocal/$(CASE)'

# Go tests that need hosts have the build tag e2e, and names that start with TestHosts.
# The connection cases need every agent. Cases spend much of their time waiting, so more run at once than there are cores.
e2e_packages = $(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestHosts' .)))
e2e: $(if $(filter-out connections%,$(CASE)),quick,build)
	$(with_goplay) $(GO) test -count=1 -timeout 60m -tags e2e -parallel 4 $(TESTFLAGS) -run '^TestHosts/$(CASE)' $(if $(CASE),./internal/testkit/cases,$(e2e_packages))

# python runs the Python bridge's cases, with the first Ansible of ANSIBLE behind goplay.
.PHONY: python conform-python
python: quick
	$(with_goplay) GOPLAY_TEST_BRIDGE='$(ANSIBLE)' $(cases) -tags python -run 'TestPython/$(CASE)'

conform-python:
	$(with_ansible) GOPLAY_TEST_BRIDGE='$(ANSIBLE)' $(cases) -tags python -run 'TestPython/$(CASE)'

# soak disturbs RUNS runs with faults at moments that SEED chooses.
RUNS ?= 200
SEED ?= 1
.PHONY: soak
soak: quick
	$(with_goplay) $(GO) test -count=1 -timeout 60m -tags e2e -v -run Soak ./internal/remote/connection -soak.runs $(RUNS) -soak.seed $(SEED)

# resumes stops RESUMES generated runs in each of two ways, and resumes them.
RESUMES ?= 500
.PHONY: resumes
resumes: quick
	$(with_goplay) $(cases) -run ResumeAsIfUnbroken -resumes $(RESUMES)

conform: $(if $(CASE),,conform-modules conform-templates conform-engine)
	$(with_ansible) $(cases) -run 'TestLocal/$(CASE)'

.PHONY: conform-engine
conform-engine:
	$(with_ansible) $(GO) test -count=1 $(TESTFLAGS) ./engine

.PHONY: conform-templates bench-templates
conform-templates:
	$(GO) test -count=1 -v ./templating -run Conform -ansible '$(ANSIBLE)' $(if $(RECORD),-record) $(TESTFLAGS)

bench-templates:
	$(GO) test ./templating -run '^$$' -bench BesideJinja -ansible '$(ANSIBLE)'

.PHONY: conform-modules docs
conform-modules:
	$(with_ansible) $(GO) test -count=1 -tags conform $(TESTFLAGS) ./cmd/goplay/internal/cli/moduledocs -run Ansible

docs:
	$(GO) test -count=1 ./cmd/goplay/internal/cli/moduledocs -run TestPageIsCurrent -update

# CASE=BuiltIn leaves out the plugins of collections, for an Ansible that has none.
.PHONY: conform-settings
conform-settings: quick
	$(with_goplay) $(with_ansible) $(GO) test -count=1 -tags conform $(TESTFLAGS) ./cmd/goplay/internal/audit -run 'Test$(CASE)'

conform-e2e:
	$(with_ansible) $(cases) -tags e2e -run 'TestHosts/$(CASE)'

.PHONY: conform-playbooks
conform-playbooks: build
	$(with_goplay) $(with_ansible) $(GO) test -count=1 -timeout 60m -tags conform ./internal/testkit/playgen $(TESTFLAGS)

.PHONY: conform-calls
conform-calls: quick
	$(with_goplay) $(with_ansible) $(GO) test -count=1 -timeout 180m -tags conform -v ./internal/testkit/modgen/compare -run 'TestDrawnCalls/$(CASE)' $(TESTFLAGS)

# plans holds SEEDS generated playbooks to what a plan promises. `make e2e` runs the first thirty.
SEEDS ?= 1000
.PHONY: plans
plans: quick
	$(with_goplay) $(GO) test -count=1 -timeout 120m -tags e2e -v ./internal/testkit/plangen -seeds $(SEEDS) $(TESTFLAGS)

# fuzz gives each fuzzer FUZZTIME.
FUZZTIME ?= 30s
.PHONY: fuzz
fuzz:
	git grep -E '^func Fuzz' -- '*_test.go' | while IFS=':( ' read -r file _ name _; do \
		$(GO) test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) || exit; \
	done

.PHONY: bench
bench: build
	$(with_goplay) GOPLAY_TEST_ANSIBLE='$(ANSIBLE)' $(GO) test -tags bench ./internal/testkit/bench -run '^$$' -bench '$(or $(CASE),.)' -benchtime 1x

demo: quick
	@work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	bin/goplay run -i playbooks/demo/inventory.yml playbooks/demo/site.yml -e "root=$$work" --diff && \
	echo 'The same playbook again finds nothing to change:' && \
	ANSIBLE_DISPLAY_OK_HOSTS=no bin/goplay run -i playbooks/demo/inventory.yml playbooks/demo/site.yml -e "root=$$work"

include release.mk

# Cached findings name files by their full paths, so checkouts that shared a cache would read each other's nolint lines.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	$(GO) vet -tags e2e ./...
	golangci-lint run
	ruff check --no-cache $(python_files)
	mypy --explicit-package-bases $(python_files)

clean:
	rm -rf bin dist internal/remote/agentbin/packed
