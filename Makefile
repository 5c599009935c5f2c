# rustup installs here, and a shell that was open before then does not know it.
export PATH := $(PATH):$(HOME)/.cargo/bin

SHELL := /usr/bin/env bash
SCRIPTS := .ci/run $(wildcard scripts/*)

.PHONY: run demo build test lint bench spec queries

run: build ## Install what is missing, build, and serve
	@exec target/release/excerpta serve

demo: ## The same, from a scratch folder, with a token and a sample ready
	@DATABASE_URL= $(MAKE) --no-print-directory build
	@exec target/release/excerpta demo

build:
	@scripts/install-missing
	cargo build --release --locked

test: lint ## Every check
	cargo test --locked
	scripts/schemathesis

lint:
	@scripts/install-missing --for-tests
	cargo fmt --all --check
	shellcheck --external-sources $(SCRIPTS)
	scripts/queries --check
	cargo clippy --locked --workspace --all-targets -- -D warnings

bench: ## The benchmark. ARGS=--help lists its options
	@DATABASE_URL= scripts/install-missing
	cargo bench --locked --bench speed -- $(ARGS)

spec: ## Rewrite openapi/openapi.json after a change to the routes
	cargo build
	target/debug/excerpta openapi > openapi/openapi.json

queries: ## Rewrite .sqlx/ after a change to the SQL
	scripts/queries
