GENERATED := apis charts/backflow/crds charts/backflow/files docs
RELEASED_API := e2e/tools/apicheck/released.api

# $(call tool,NAME) is the path of a program that the module e2e/tools pins.
tool = $$(go -C e2e/tools tool -n $(1))

# The race detector needs a C compiler. CI sets RACE=1, so it cannot go missing there.
RACE ?= $(shell command -v $$(go env CC) >/dev/null && [ "$$(go env CGO_ENABLED)" = 1 ] && echo 1)

# The linker is told the version, because Go records none in a linked work tree or with -buildvcs=false. In a source
# archive there is no .git, and git would answer for whichever repository is around it.
git = $(if $(wildcard .git),$(shell git $(1) 2>/dev/null))
archived = $(filter-out $$Format% %$$,$(shell cat internal/version/archive.txt))
dirty = $(if $(call git,status --porcelain),-dirty)
tag = $(if $(dirty),,$(call git,describe --tags --exact-match --match='v[0-9]*'))
archived_tag = $(shell echo '$(word 2,$(archived))' | grep -v -E -e '-[0-9]+-g[0-9a-f]+$$')
VERSION ?= $(or $(tag),$(archived_tag),v$(shell sed -n 's/^appVersion: //p' charts/backflow/Chart.yaml)-dev)
REVISION ?= $(or $(call git,rev-parse HEAD),$(word 1,$(archived)))$(dirty)
STAMP = -X main.version=$(VERSION) -X main.revision=$(REVISION)

# Backflow loads no Kustomize plugin. If cgo is on and Go's plugin package is linked, the linker keeps all unused code,
# the binary is a third larger, and each test takes much longer to link. So every go command here gets the tag.
TAG := kustomize_disable_go_plugin_support
export GOFLAGS := $(shell go env GOFLAGS) -tags=$(TAG)
INTEROP := -tags=interop,$(TAG)

# make lint runs go vet. With the race detector, go test would run it over every dependency a second time.
GO_TEST := go test -vet=off

# $(call need,PROGRAMS) stops before a long build that would fail at its end.
need = @for program in $(1); do command -v $$program >/dev/null || \
	{ echo "make $@ needs $$program on PATH. See docs/development.md."; exit 1; }; done

.PHONY: build image release release-check demo test test-interop test-browser bench soak fuzz tools flux generate verify release-api lint

build: ## Build bin/backflow
	go build -ldflags '$(STAMP)' -o bin/backflow ./cmd/backflow

ARCHES ?= amd64 arm64
IMAGE ?= oci-archive:bin/backflow-image.tar
# A store of its own leaves the user's images alone, and vfs needs nothing from the kernel.
buildah = buildah --root=$(CURDIR)/bin/image/store --runroot=$(CURDIR)/bin/image/run --storage-driver=vfs
# A folder stands in for the Dockerfile's build stage, so no base image is pulled and nothing runs in a container.
image: ## Build the image for ARCHES with buildah, and write it to IMAGE, such as docker://registry.example.com/backflow:0.1.0
	$(call need,buildah)
	if [ -d bin/image/store ]; then $(buildah) rmi --all --force >/dev/null; fi
	set -e; for arch in $(ARCHES); do \
		stage=bin/image/$$arch; \
		mkdir -p $$stage/etc/ssl/certs; \
		$(call tool,roots) >$$stage/etc/ssl/certs/ca-certificates.crt; \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch \
			go build -trimpath -ldflags '-s -w $(STAMP)' -o $$stage/backflow ./cmd/backflow; \
		chmod -R u=rwX,go=rX $$stage; \
		$(buildah) build --quiet --pull-never --isolation=chroot --platform=linux/$$arch --manifest=backflow \
			--timestamp=$(or $(call git,log -1 --format=%ct),0) --build-context=build=$$stage \
			--build-arg=VERSION=$(VERSION) --build-arg=REVISION=$(REVISION) .; \
	done
	$(buildah) manifest push --quiet --all --format=oci backflow $(IMAGE)

release: ## Write archives, their SBOMs, the charts and checksums to bin/release, with goreleaser, syft and helm
	$(call need,goreleaser syft helm)
	rm -rf bin/charts
	helm package charts/* --version=$(VERSION:v%=%) --app-version=$(VERSION:v%=%) --destination=bin/charts
	VERSION=$(VERSION) REVISION=$(REVISION) goreleaser release --snapshot --clean --timeout=3h
	cp bin/charts/* bin/release

release-check: ## Check the release's configuration, and build nothing
	$(call need,goreleaser helm)
	goreleaser check
	helm lint --strict charts/backflow
	helm lint --strict charts/backflow-agent --set=name=east,hub.url=https://backflow.example.com,token=example

demo: ## Mirror three local clusters, serve their history, and stay up; ONCE=1 exits after the edits
	@go build -o bin/demo ./e2e/demo
	@exec bin/demo $(if $(ONCE),-once)

# The tests of defaults send thousands of requests one by one. The race detector would only slow them down.
test: tools ## Run the unit and end-to-end tests
	$(GO_TEST) $(if $(RACE),-race) $$(go list ./... | grep -v -e '/e2e$$' -e '/e2e/defaults$$')
	$(GO_TEST) -timeout=20m ./e2e/defaults
	go -C e2e/tools test ./...
	BACKFLOW_RACE=$(RACE) $(GO_TEST) -count=1 -timeout=40m -parallel=6 ./e2e

# axe-core checks the page's accessibility. Only the tests use it, so it is fetched and not kept in the repository.
AXE_VERSION := 4.14.1
AXE := bin/axe-core-$(AXE_VERSION)/axe.min.js
$(AXE):
	$(call need,npm)
	mkdir -p $(@D)
	cd $(@D) && npm pack --silent axe-core@$(AXE_VERSION) && \
		tar -xzmf axe-core-$(AXE_VERSION).tgz --strip-components=1 package/axe.min.js

test-interop: tools flux test-browser ## Test against real programs from PATH, such as sshd, Gitea, Helm and Valkey; .ci/run lists them
	$(GO_TEST) -count=1 -timeout=20m -parallel=4 $(INTEROP) -run=Interop ./e2e

test-browser: $(AXE) ## Test the page in chromium from PATH
	BACKFLOW_AXE=$(CURDIR)/$(AXE) $(GO_TEST) -count=1 $(INTEROP) ./internal/web/browsertest

bench: ## Measure the real binary against a real API server and Git server
	go run ./e2e/bench $(ONLY)

SEED ?= 1
SEEDS ?= 10
FAULTS ?= 24
soak: tools ## Run seeded campaigns of faults, with sops and valkey-server from PATH; BREAK=name breaks the engine first
	go run ./e2e/soak -seed=$(SEED) -seeds=$(SEEDS) -faults=$(FAULTS) -break=$(BREAK)

FUZZTIME ?= 15s
fuzz: ## Fuzz each parser for FUZZTIME; ONLY=pattern picks some
	@grep -r --include='*_test.go' -o '^func Fuzz\w*' . | grep -e '$(ONLY)' | while IFS=': ' read -r file _ name; do \
		echo "$$name"; go test -run='^$$' -fuzz="^$$name\$$" -fuzztime=$(FUZZTIME) -fuzzminimizetime=10x "$$(dirname "$$file")" || exit 1; done

tools: ## Build the test servers, once
	@go run ./e2e/fleet/prepare

flux: ## Build Flux's controllers, once
	@go run ./e2e/fleet/prepare -flux

generate: ## Regenerate deep copies, CRDs, RBAC, the manual's field tables and the command reference
	$(call tool,controller-gen) object crd rbac:roleName=backflow paths=./apis/... paths=./controllers/... \
		output:crd:dir=charts/backflow/crds output:rbac:dir=charts/backflow/files
	install -m 644 $$(go list -m -f '{{.Dir}}' github.com/openreports/reports-api)/config/crd/*.yaml \
		charts/backflow/files/openreports
	go run ./internal/fieldtables docs
	WRITE_REFERENCE=1 $(GO_TEST) -count=1 -run=CommandReference ./cmd/backflow

verify: ## Fail if a generated file or go.mod is out of date, or the Go API is incompatible with the last release
	@before=$$(find $(GENERATED) -type f | sort | xargs cksum) && $(MAKE) --no-print-directory generate && \
		[ "$$before" = "$$(find $(GENERATED) -type f | sort | xargs cksum)" ] || \
		{ echo "Generated files were out of date. Commit what make generate wrote."; exit 1; }
	go mod tidy -diff
	$(call tool,apicheck) $(RELEASED_API)

release-api: ## Record today's exported Go API as the released one
	$(call tool,apidiff) -m -w $(RELEASED_API) $$(go list -m)

# A cache shared between checkouts answers with the other checkout's paths, which no exclusion matches.
lint: ## Run go vet, and golangci-lint from PATH
	go vet $(INTEROP) ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run
	go -C e2e/tools vet ./...
	cd e2e/tools && GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run
