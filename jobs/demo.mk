# make demo   runs a whole sweep on the synthetic sample under mpirun, and draws its figures

DEMO_DIRECTORY ?= $(BUILD)/demo
# Two ranks exercise both the coordinator and a remote rank, even on one core.
DEMO_LAUNCHER ?= mpirun --allow-run-as-root --oversubscribe -np 2

.PHONY: demo
demo:
	@$(MAKE) $(PARALLEL) all
	@test -x $(PYTHON) || { echo "$(PYTHON) is missing; run: make deps" >&2; exit 2; }
	@mkdir -p $(DEMO_DIRECTORY) && rm -rf $(addprefix $(DEMO_DIRECTORY)/,demo.h5 demo.h5.parts demo.h5.weights demo-figures)
	$(DEMO_LAUNCHER) $(PROGRAM) run jobs/demo/demo.yaml --out $(DEMO_DIRECTORY)/demo.h5
	@printf '\nThe data is synthetic. Its figures, from `discosweep-plot %s`:\n' $(DEMO_DIRECTORY)/demo.h5
	@PYTHONPATH=analysis/src $(PYTHON) -m discosweep_analysis $(DEMO_DIRECTORY)/demo.h5
