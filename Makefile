GO ?= go
export CGO_ENABLED = 0
export GOFLAGS += -trimpath

# CASE narrows a run to areas or cases, as in CASE=files or CASE='files/copy net'.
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
space = $() $()
# $(call narrowed,TEST) is the -run flag for those subtests of TEST that CASE names.
narrowed = -run '$(subst $(space),|,$(addprefix $(1)/,$(or $(CASE),.)))'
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
	$(with_goplay) $(cases) $(call narrowed,TestLocal)

# Go tests that need hosts have the build tag e2e, and names that start with TestHosts.
# The connection cases need every agent. Cases spend much of their time waiting, so more run at once than there are cores.
e2e_packages = $(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestHosts' .)))
e2e: $(if $(filter connections%,$(or $(CASE),connections)),build,quick)
	$(with_goplay) $(GO) test -count=1 -timeout 60m -tags e2e -parallel 4 $(TESTFLAGS) $(call narrowed,^TestHosts) $(if $(CASE),./internal/testkit/cases,$(e2e_packages))

# images builds the hosts' images ahead of the cases that would wait for them.
.PHONY: images
images:
	$(GO) run ./internal/testkit/testhost/prepare $$(git grep -ohP '^(\[goplay\] )?host .*packages=\K\S+' testdata/hosts | sort -u)

# python runs the Python bridge's cases, with the first Ansible of ANSIBLE behind goplay.
.PHONY: python conform-python
python: quick
	$(with_goplay) GOPLAY_TEST_BRIDGE='$(ANSIBLE)' $(cases) -tags python $(call narrowed,TestPython)

conform-python:
	$(with_ansible) GOPLAY_TEST_BRIDGE='$(ANSIBLE)' $(cases) -tags python $(call narrowed,TestPython)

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
	$(with_ansible) $(cases) $(call narrowed,TestLocal)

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
	$(with_ansible) $(cases) -tags e2e $(call narrowed,TestHosts)

.PHONY: conform-playbooks
conform-playbooks: quick
	$(with_goplay) $(with_ansible) $(GO) test -count=1 -timeout 60m -tags conform ./internal/testkit/playgen $(TESTFLAGS)

.PHONY: conform-calls
conform-calls: quick
	$(with_goplay) $(with_ansible) $(GO) test -count=1 -timeout 180m -tags conform -v ./internal/testkit/modgen/compare $(call narrowed,TestDrawnCalls) $(TESTFLAGS)

# plans holds SEEDS generated playbooks to what a plan promises. `make e2e` runs the first thirty.
SEEDS ?= 1000
.PHONY: plans
plans: quick
	$(with_goplay) $(GO) test -count=1 -timeout 120m -tags e2e -v ./internal/testkit/plangen -seeds $(SEEDS) $(TESTFLAGS)

# fuzz gives each fuzzer FUZZTIME, or those in the folders that CASE names.
# Left alone, Go would spend up to a minute of that on shrinking each input that reaches new code.
FUZZTIME ?= 30s
fuzzers = $(shell git grep -oE '^func Fuzz\w+' -- $(addsuffix *_test.go,$(or $(CASE),*)) | sed 's,/[^/]*:func ,/,')
.PHONY: fuzz
fuzz:
	@failed= && for fuzzer in $(or $(fuzzers),$(error there is no fuzzer in $(CASE))); do \
		echo "$$fuzzer"; \
		$(GO) test "./$${fuzzer%/*}" -run '^$$' -fuzz "^$${fuzzer##*/}$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x $(TESTFLAGS) || \
			failed="$$failed $$fuzzer"; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed"; exit 1; }

# The race detector needs cgo; the tags keep names resolved as in a release. Without inlining it compiles a third sooner.
# This goplay has no agent inside, so it sends itself to hosts, and the agent is watched too.
race_go = CGO_ENABLED=1 $(GO)
race_flags = -race -tags e2e,netgo,osusergo -gcflags='all=-l -dwarf=false'
race_packages = ./engine/... ./internal/remote/agent ./internal/remote/connection ./internal/remote/protocol \
	./internal/remote/transport/... ./internal/sdk/host
with_race = GOPLAY=$(CURDIR)/bin/race/goplay GORACE='halt_on_error=1 atexit_sleep_ms=0'
.PHONY: race race-build race-tests race-cases race-e2e
race: race-tests race-cases race-e2e

race-build:
	$(race_go) build $(race_flags) -ldflags '-s -w' -o bin/race/goplay ./cmd/goplay

race-tests:
	$(race_go) test $(race_flags) -skip '^(TestHosts|Fuzz)' $(TESTFLAGS) $(race_packages)

race-cases: race-build
	$(with_race) $(cases) $(call narrowed,TestLocal)

# Two cases need the agents that `make build` packs.
race-e2e: race-build
	$(with_race) $(cases) -tags e2e $(call narrowed,^TestHosts$$) -skip 'TestHosts/connections/^(parts|odd_hosts)$$'

.PHONY: bench
bench: build
	$(with_goplay) GOPLAY_TEST_ANSIBLE='$(ANSIBLE)' $(GO) test -tags bench ./internal/testkit/bench -run '^$$' -bench '$(or $(CASE),.)' -benchtime 1x

demo: quick
	@work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	bin/goplay run -i playbooks/demo/inventory.yml playbooks/demo/site.yml -e "root=$$work" --diff && \
	echo 'The same playbook again finds nothing to change:' && \
	ANSIBLE_DISPLAY_OK_HOSTS=no bin/goplay run -i playbooks/demo/inventory.yml playbooks/demo/site.yml -e "root=$$work"

include release.mk

# platforms compiles and links goplay for each platform of a release but this one. Unoptimised, that takes half as long.
# For Linux, `make build` has compiled half of it already, with the agents' flags.
other_platforms = $(filter-out $(shell $(GO) env GOHOSTOS)/$(shell $(GO) env GOHOSTARCH),$(PLATFORMS))
.PHONY: platforms
platforms:
	for platform in $(other_platforms); do \
		case $$platform in linux/*) flags=-l ;; *) flags='-N -l -dwarf=false' ;; esac; \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			$(GO) build -gcflags="all=$$flags" -ldflags '-s -w' -o "bin/platforms/$$platform/goplay" ./cmd/goplay || exit; \
	done

.PHONY: vulnerabilities
vulnerabilities:
	GO=$(GO) .ci/vulnerabilities ./cmd/...

# long runs the whole of everything that .ci/run only samples. It takes hours.
long_forms = conform conform-python conform-settings conform-e2e conform-playbooks conform-calls \
	plans resumes soak race fuzz vulnerabilities check-dist
.PHONY: long
long:
	$(MAKE) --jobs=1 --keep-going $(long_forms)

# Cached findings name files by their full paths, so checkouts that shared a cache would read each other's nolint lines.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint:
	$(GO) vet -tags e2e ./...
	golangci-lint run
	ruff check --no-cache $(python_files)
	mypy --explicit-package-bases $(python_files)

clean:
	rm -rf bin dist internal/remote/agentbin/packed
