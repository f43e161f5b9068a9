# make bench BASELINE=path/to/torch_sweep.py   training beside PyTorch, every command at two sizes, and the engine
# Each exits 1 if it misses a target; `make -k` goes on to the next. docs/speed.md has the other benchmarks.

BENCH_DATA ?= ../shared/data
BASELINE ?= ../shared/baseline/torch_sweep.py
BENCH_PAIRS ?= $(BENCH_DATA)/english/gdtb.tsv
BENCH_VECTORS ?= $(BENCH_DATA)/english/google-news-44k.bin
BENCH_FRAMENET ?= $(BUILD)/bench/framenet_v17
BENCH_CHAT ?= $(wildcard $(BENCH_DATA)/japanese/chat.jsonl.xz)
# A Python that has PyTorch, Optuna and h5py. By default one is installed, with PyTorch's CPU build where that can be had.
TORCH_PYTHON ?= $(BUILD)/bench/venv/bin/python
BENCH_INPUTS = --program $(abspath $(PROGRAM)) --pairs $(BENCH_PAIRS) --vectors $(BENCH_VECTORS) --framenet $(BENCH_FRAMENET)

.PHONY: bench bench-training bench-commands bench-engine bench-storage bench-scaling bench-search bench-programs bench-transformer bench-tools
bench: bench-training bench-commands bench-engine bench-storage bench-scaling

bench-tools: $(PROGRAM) | $(BENCH_FRAMENET)

bench-training: bench-tools | $(TORCH_PYTHON)
	$(PYTHON) analysis/bench/training.py $(BENCH_INPUTS) --baseline $(BASELINE) --torch-python $(TORCH_PYTHON) $(BENCH_FLAGS)

bench-commands: bench-tools
	PYTHONPATH=analysis/src $(PYTHON) analysis/bench/commands.py $(BENCH_INPUTS) $(addprefix --chat ,$(BENCH_CHAT))

bench-engine: bench-tools
	$(PYTHON) analysis/bench/engine.py --program $(abspath $(PROGRAM)) --directory $(BUILD)

bench-storage: bench-tools
	$(PYTHON) analysis/bench/storage.py $(BENCH_INPUTS) --directory $(BUILD)

bench-scaling: bench-tools
	$(PYTHON) analysis/bench/scaling.py --program $(PROGRAM) --pairs $(BENCH_PAIRS) --vectors $(BENCH_VECTORS) --directory $(BUILD) --mpi

# In a network namespace with only loopback, because HyperQueue opens ports.
bench-programs: $(PROGRAM) | $(TORCH_PYTHON)
	unshare -rn sh -c 'ip link set lo up && $(TORCH_PYTHON) analysis/bench/programs.py $(PROGRAM)'

bench-transformer: $(PROGRAM) | $(TORCH_PYTHON)
	$(TORCH_PYTHON) analysis/bench/fine_tuning.py --program $(PROGRAM) --pairs $(BENCH_PAIRS) $(BENCH_FLAGS)

bench-search: bench-tools | $(TORCH_PYTHON)
	$(TORCH_PYTHON) analysis/bench/search.py $(BENCH_INPUTS) $(BENCH_FLAGS)

$(BUILD)/bench/framenet_v17:
	mkdir -p $(@D) && tar -C $(@D) -xf $(BENCH_DATA)/english/framenet_v17.tar.xz

TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
$(BUILD)/bench/venv/bin/python:
	$(PYTHON) -m venv $(BUILD)/bench/venv
	$(@D)/pip install --quiet $(addprefix --extra-index-url ,$(TORCH_INDEX)) 'torch>=2.16.0' 'optuna>=5.1.0' 'hyperqueue>=0.27' 'transformers>=5.27.1' accelerate scikit-learn h5py || { rm -rf $(BUILD)/bench/venv; exit 1; }

# Timings need the machine to themselves.
ifneq ($(filter bench%,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
