# Every target does its own set-up. Needs only make and one of micromamba, mamba or conda.
ENV   ?= $(CURDIR)/.env
BUILD ?= build
JOBS  ?= $(shell nproc)
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))) $(MAMBA_EXE) $(CONDA_EXE))
TIDY_PATHS ?= src tests examples
FUZZ_SECONDS ?= 300
SOAK_SECONDS ?= 1200

TOOLS   := $(ENV)/cxx
VENV    := $(ENV)/python
LINT    := $(ENV)/lint
ENGINES := $(ENV)/engines
PEERS   := $(ENV)/bench
HTTPFS  := $(ENV)/httpfs
FUZZ    := $(ENV)/fuzz
PACKAGE := $(ENV)/package
NODE    := $(ENV)/web
DUCKDB  := $(ENV)/duckdb
PYTEST  := $(VENV)/bin/python -m pytest
MODULES := web/node_modules
NPM     := cd web && PATH=$(NODE)/bin:$$PATH npm --no-update-notifier
# The machine's own Maven comes first, because its Java trusts the machine's certificates.
MAVEN   ?= $(or $(shell command -v mvn),JAVA_HOME=$(ENGINES)/lib/jvm $(ENGINES)/bin/mvn)
UNPACK_DUCKDB = tar -xzmf $(DUCKDB)/duckdb-*.tar.gz --wildcards
CXX_FILES = $(shell find src tests examples -name '*.cpp' -o -name '*.h')

export PATH := $(TOOLS)/bin:$(PATH)
# These let a clone in another folder reuse the compiler cache, precompiled headers included.
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_COMPILERCHECK := content
export CCACHE_SLOPPINESS := pch_defines,time_macros
export AWS_EC2_METADATA_DISABLED := true
export TARN_BINARY := $(abspath $(BUILD))/tarn

.DELETE_ON_ERROR:
# Ninja and the linters use every core themselves, and two Ninjas cannot share a build folder.
.NOTPARALLEL:
.PHONY: all demo test test-unit test-web test-python test-engines test-faults test-races soak fuzz package \
  test-package bench lint lint-format lint-python lint-web lint-cxx format clean browser

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD) -j $(JOBS) tarn

demo: all
	@$(TOOLS)/bin/python -m demo --tarn $(BUILD)/tarn $(BUILD)/demo

test: test-unit test-web test-python

test-unit: $(BUILD)/build.ninja
	@ninja -C $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

test-web: $(MODULES)/package-lock.json
	$(NPM) run --silent test

# Some of these run the C++ tests again, on PostgreSQL.
test-python: $(BUILD)/build.ninja $(VENV)/requirements.txt browser
	@ninja -C $(BUILD) -j $(JOBS)
	$(PYTEST) --numprocesses $(JOBS) $(PYTEST_ARGS)

test-engines: all $(VENV)/requirements.txt $(ENGINES)/jars/pom.xml
	ENGINES_ENV=$(ENGINES) $(PYTEST) -m engines $(PYTEST_ARGS)

test-faults: all $(VENV)/requirements.txt
	@ninja -C $(BUILD) disk_faults
	$(PYTEST) --numprocesses $(JOBS) -rP --timeout 0 --fault-calls 0 tests/faults/test_each_call.py $(PYTEST_ARGS)

soak: all $(VENV)/requirements.txt
	$(PYTEST) -rP --timeout 0 --seconds $(SOAK_SECONDS) tests/faults/test_soak.py $(PYTEST_ARGS)

# A report goes to a file, since tests kill the processes that they start.
RACE_TESTS ?= tests/faults/test_soak.py tests/faults/test_concurrency.py tests/server/test_push_http.py \
  tests/server/test_push_syslog.py tests/server/test_queries.py tests/server/test_watched_paths.py
test-races: all $(VENV)/requirements.txt
	@ninja -C $(BUILD) -j $(JOBS) tarn_races
	@rm -f $(BUILD)/race.*
	TARN_BINARY=$(TARN_BINARY)_races ARROW_DEFAULT_MEMORY_POOL=system \
	  TSAN_OPTIONS='exitcode=0 log_path=$(abspath $(BUILD))/race suppressions=$(CURDIR)/tests/faults/races.suppressions' \
	  $(PYTEST) --numprocesses $(JOBS) $(RACE_TESTS)
	@! grep -sh '' $(BUILD)/race.* | grep ''

fuzz: all $(VENV)/requirements.txt $(FUZZ)/environment.yml
	cmake -B $(BUILD) --log-level=WARNING -DLIBFUZZER=$$(find $(FUZZ)/lib -name 'libclang_rt.fuzzer-x86_64.a' | head -1)
	@ninja -C $(BUILD) -j $(JOBS) fuzzers
	$(PYTEST) --numprocesses $(JOBS) -rP --timeout 0 --seconds $(FUZZ_SECONDS) -m fuzz tests/fuzz $(PYTEST_ARGS)

package: all $(PACKAGE)/environment.yml
	@$(TOOLS)/bin/python scripts/package.py --build $(BUILD) --env $(TOOLS) --patchelf $(PACKAGE)/bin/patchelf

test-package: package $(VENV)/requirements.txt
	CONDA=$(CONDA) $(PYTEST) -m package tests/package $(PYTEST_ARGS)

bench: all $(PEERS)/requirements.txt $(HTTPFS)/environment.yml browser
	BENCH_EXTENSIONS=$(HTTPFS) $(PEERS)/bin/python -m bench --tarn $(BUILD)/tarn --work $(BUILD)/bench $(BENCH_ARGS)

lint: lint-format lint-python lint-web lint-cxx

lint-format: $(LINT)/environment.yml $(VENV)/requirements.txt
	@$(LINT)/bin/clang-format --dry-run --Werror $(CXX_FILES)
	$(VENV)/bin/ruff format --check

lint-python: $(VENV)/requirements.txt
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy

lint-web: $(MODULES)/package-lock.json
	$(NPM) run --silent lint

lint-cxx: $(LINT)/environment.yml $(BUILD)/build.ninja
	@ninja -C $(BUILD) --quiet build.ninja
	$(TOOLS)/bin/python scripts/tidy.py --clang-tidy $(LINT)/bin/clang-tidy --build $(BUILD) --env $(ENV) \
	  --jobs $(JOBS) $(TIDY_PATHS)

format: $(LINT)/environment.yml $(VENV)/requirements.txt $(MODULES)/package-lock.json
	@$(LINT)/bin/clang-format -i $(CXX_FILES)
	$(NPM) run --silent format
	$(VENV)/bin/ruff check --fix-only --quiet
	$(VENV)/bin/ruff format

clean:
	rm -rf $(BUILD)

# An environment's stamp is a copy of the file it was made from, so a checkout that only touches that file
# installs nothing. Packages are passed by name because the three installers disagree on `env create`.
define conda_environment
@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda, then run make again." >&2; exit 1; }
@cmp -s $< $@ || { echo "Installing $< into $(@D)" && rm -rf $(@D) && \
  $(CONDA) create --quiet --yes --prefix $(@D) --override-channels --channel conda-forge \
    $$(sed -n '/^dependencies:/,$$ s/^ *- *\([^ ]*\).*/\1/p' $<); }
@cp $< $@
endef

define python_environment
@cmp -s $< $@ || { echo "Installing $< into $(@D)" && $(TOOLS)/bin/python -m venv --clear $(@D) && \
  $(@D)/bin/python -m pip install --quiet --requirement $<; }
@cp $< $@
endef

$(TOOLS)/environment.yml: environment.yml
	$(conda_environment)

$(addsuffix /environment.yml,$(LINT) $(ENGINES) $(NODE) $(HTTPFS) $(FUZZ) $(PACKAGE)): \
  $(ENV)/%/environment.yml: environments/%.yml
	$(conda_environment)

$(MODULES)/package-lock.json: web/package-lock.json $(NODE)/environment.yml
	@cmp -s $< $@ || { echo "Installing $< into $(@D)" && $(NPM) ci --include=dev --loglevel=error >/dev/null; }
	@cp $< $@

# conda-forge has no Chromium, so the console's tests take the machine's.
browser:
	@command -v $${CHROMIUM:-chromium} >/dev/null || { test $$(id -u) = 0 && apt-get update -qq && \
	  DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium >/dev/null; } || \
	  { echo "Install Chromium, or name it in CHROMIUM, then run make again." >&2; exit 1; }

$(VENV)/requirements.txt: requirements.txt | $(TOOLS)/environment.yml
	$(python_environment)

$(PEERS)/requirements.txt: environments/bench.txt | $(TOOLS)/environment.yml
	$(python_environment)

$(ENGINES)/jars/pom.xml: tests/engines/pom.xml $(ENGINES)/environment.yml
	rm -rf $(@D)
	$(MAVEN) --quiet --batch-mode --file $< dependency:copy-dependencies -DexcludeTransitive -DoutputDirectory=$(@D)
	@cp $< $@

$(DUCKDB)/extension/parquet_reader.hpp: scripts/duckdb-headers.txt | $(TOOLS)/environment.yml
	rm -rf $(DUCKDB) && mkdir -p $(@D)
	$(TOOLS)/bin/python -m pip download --quiet --no-deps --no-binary duckdb --require-hashes -r $< -d $(DUCKDB)
	$(UNPACK_DUCKDB) -C $(DUCKDB) --strip-components=5 '*/duckdb/src/include/*'
	$(UNPACK_DUCKDB) -C $(@D) --strip-components=5 \
	  $(patsubst %,'*/duckdb/third_party/%/*',parquet thrift fastpforlib)
	$(UNPACK_DUCKDB) -C $(@D) --strip-components=6 '*/duckdb/extension/parquet/include/*'
	rm $(DUCKDB)/duckdb-*.tar.gz

$(BUILD)/build.ninja: $(TOOLS)/environment.yml $(DUCKDB)/extension/parquet_reader.hpp $(MODULES)/package-lock.json
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH=$(TOOLS) \
	  -DCMAKE_CXX_COMPILER=$$(echo $(TOOLS)/bin/*-conda-linux-gnu-g++) \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=$(TOOLS)/bin/ccache -DDUCKDB_INCLUDE_DIR=$(DUCKDB) -DNODE=$(NODE)/bin/node
	@touch $@
