# Every target does its own set-up. Needs only make and one of micromamba, mamba or conda.
ENV   ?= $(CURDIR)/.env
BUILD ?= build
JOBS  ?= $(shell nproc)
CONDA ?= $(firstword $(foreach name,micromamba mamba conda,$(shell command -v $(name))) $(MAMBA_EXE) $(CONDA_EXE))
TOOLS := $(ENV)/cxx
VENV  := $(ENV)/python

export PATH := $(TOOLS)/bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_COMPILERCHECK := content
export AWS_EC2_METADATA_DISABLED := true
export TARN_BINARY := $(abspath $(BUILD))/tarn

.DELETE_ON_ERROR:
.PHONY: all test test-unit test-python clean

all: $(BUILD)/build.ninja
	@ninja -C $(BUILD) -j $(JOBS) tarn

test: test-unit test-python

test-unit: $(BUILD)/build.ninja
	@ninja -C $(BUILD) -j $(JOBS)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

test-python: all $(VENV)/requirements.txt
	$(VENV)/bin/python -m pytest $(PYTEST_ARGS)

clean:
	rm -rf $(BUILD)

# The stamp is a copy of the file, so a checkout that only touches it installs nothing.
$(TOOLS)/environment.yml: environment.yml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda, then run make again." >&2; exit 1; }
	@cmp -s $< $@ || { rm -rf $(TOOLS) && $(CONDA) env create --quiet --yes --prefix $(TOOLS) --file $<; }
	@cp $< $@

$(VENV)/requirements.txt: requirements.txt | $(TOOLS)/environment.yml
	@cmp -s $< $@ || { $(TOOLS)/bin/python -m venv $(VENV) && $(VENV)/bin/python -m pip install --quiet -r $<; }
	@cp $< $@

$(ENV)/duckdb/duckdb.hpp: scripts/duckdb-headers.txt | $(TOOLS)/environment.yml
	rm -rf $(@D) && mkdir -p $(@D)
	python -m pip download --quiet --no-deps --no-binary duckdb --require-hashes -r $< -d $(@D)
	tar -xzmf $(@D)/duckdb-*.tar.gz -C $(@D) --strip-components=5 --wildcards '*/external/duckdb/src/include/*'
	rm $(@D)/duckdb-*.tar.gz

$(BUILD)/build.ninja: $(TOOLS)/environment.yml $(ENV)/duckdb/duckdb.hpp
	cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH=$(TOOLS) \
	  -DCMAKE_CXX_COMPILER=$$(echo $(TOOLS)/bin/*-conda-linux-gnu-g++) \
	  -DCMAKE_CXX_COMPILER_LAUNCHER=$(TOOLS)/bin/ccache -DDUCKDB_INCLUDE_DIR=$(ENV)/duckdb
	@touch $@
