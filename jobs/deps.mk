# `make deps`: the Debian packages, then a Python environment for plots and tests.

VENV ?= .venv
PYTHON = $(VENV)/bin/python
PACKAGES := pkg-config libopenmpi-dev openmpi-bin libopenblas-dev libhdf5-dev libglib2.0-dev libyaml-dev \
	libexpat1-dev libjansson-dev libcsv-dev zlib1g-dev libzip-dev liblzf-dev libxxhash-dev libboost-math-dev libhwloc-dev libmecab-dev mecab-jumandic-utf8 \
	liblinear-dev libcmocka-dev patchelf python3-venv fasttext fonts-ipaexfont-gothic ca-certificates xz-utils curl unzip git

# PyTorch is a download of several GB, which only the tests of `transformer` need. TORCH=no omits it.
TORCH ?= $(if $(and $(filter demo,$(MAKECMDGOALS)),$(if $(filter test,$(MAKECMDGOALS)),,yes)),no,yes)

.PHONY: deps deps-torch
deps:
	jobs/install-packages $(PACKAGES)
	jobs/install-python $(VENV)
	$(if $(filter yes,$(TORCH)),$(INSTALL_TORCH))

INSTALL_TORCH = $(VENV)/bin/pip install --quiet --requirement tests/requirements-torch.txt
deps-torch:
	$(INSTALL_TORCH)

# In `make -j deps demo`, nothing is compiled before the packages are there.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
