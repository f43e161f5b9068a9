# make test-slurm: submits the scripts in jobs/ to a real SLURM of two nodes. It needs root, and leaves nothing running.

SLURM_PACKAGES := slurmctld slurmd slurm-client munge iproute2

.PHONY: test-slurm
test-slurm: $(PROGRAM)
	@PATH="$$PATH:/usr/sbin"; for tool in slurmctld slurmd sbatch munged ip; do \
		command -v $$tool >/dev/null || exec jobs/install-packages $(SLURM_PACKAGES); done
	$(if $(filter 0,$(shell id -u)),,sudo) env $(PYTEST) -p no:cacheprovider -m slurm tests/jobs $(PYTEST_FLAGS)
