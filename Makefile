# rustup installs here, and a shell that was open before then does not know it.
export PATH := $(PATH):$(HOME)/.cargo/bin

SHELL := /usr/bin/env bash
SCRIPTS := .ci/run $(wildcard scripts/* deploy/debian/*)
PYTHON := tests/clients benches/clients
PYTHON_TOOLS := target/python/bin
NODE_TOOLS := services/sdk/node_modules/.bin
WEB_TOOLS := services/web/node_modules/.package-lock.json
SANDBOX_TOOLS := services/sandbox/node_modules/.package-lock.json

.PHONY: run demo build package test torture fuzz lint bench bench-clients bench-web web sdk spec queries

run: build ## Install what is missing, build, and serve
	@exec target/release/excerpta serve

demo: ## The same, from a scratch folder, with a token and a sample ready
	@DATABASE_URL= $(MAKE) --no-print-directory build
	@exec target/release/excerpta demo

build:
	@scripts/install-missing
	cargo build --release --locked

package: build ## A tarball and a .deb, in target/packages
	scripts/package

test: lint ## Every check
	cargo test --locked
	scripts/test-clients
	scripts/schemathesis
	cargo build --release --locked
	npm --prefix services/web --silent test
	scripts/test-packages

torture: ## The fault test, for longer. FAULTS and SEED choose the run
	TORTURE_FAULTS=$(or $(FAULTS),1000) TORTURE_SEED=$(or $(SEED),2027) \
		cargo test --release --locked --test api torture::no_fault -- --nocapture

fuzz: ## Fuzz each parser for SECONDS, or those that PARSERS names
	scripts/fuzz $(or $(SECONDS),60) $(PARSERS)

lint:
	@scripts/install-missing --for-tests
	@$(MAKE) --no-print-directory $(WEB_TOOLS) $(SANDBOX_TOOLS)
	cargo fmt --all --check
	shellcheck --external-sources $(SCRIPTS)
	scripts/queries --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	scripts/build-clients
	$(NODE_TOOLS)/biome ci --error-on-warnings
	$(NODE_TOOLS)/tsc --project examples
	$(NODE_TOOLS)/tsc --project services/sandbox
	npm --prefix services/web --silent run check
	$(PYTHON_TOOLS)/ruff format --no-cache --check $(PYTHON)
	$(PYTHON_TOOLS)/ruff check --no-cache $(PYTHON)
	$(PYTHON_TOOLS)/mypy --strict --cache-dir target/mypy benches/clients

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci --silent --no-audit --no-fund

web: $(WEB_TOOLS) ## Build the web app for a debug build, which reads it from the disk
	npm --prefix services/web --silent run build

sdk: ## Pack the SDK as target/excerpta-sdk.tgz
	cd services/sdk && npm ci --silent && npm run --silent build
	mkdir -p target
	cd target && mv "$$(npm pack --silent --ignore-scripts ../services/sdk)" excerpta-sdk.tgz

bench: ## The benchmark. ARGS=--help lists its options
	@DATABASE_URL= scripts/install-missing
	cargo bench --locked --bench speed -- $(ARGS)

bench-clients: ## The same for the SDK and the Python client. ARGS is the items in a sync
	scripts/bench-clients $(ARGS)

bench-web: build $(WEB_TOOLS) ## The web app in Chromium. ARGS is the excerpts in the large source
	node benches/web/pages.mjs $(ARGS)

spec: ## Rewrite openapi/openapi.json after a change to the routes
	cargo build
	target/debug/excerpta openapi > openapi/openapi.json

queries: ## Rewrite .sqlx/ after a change to the SQL
	scripts/queries
