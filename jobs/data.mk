# make data [MIRROR=directory-or-URL]   fetches GDTB, FrameNet, the vectors and four DISRPT corpora into data/; needs network access
# make data-paper                        fetches what jobs/pdtb.yaml needs, except PDTB itself
# make study [LAUNCHER="mpirun -np 64"]  runs jobs/framenet.yaml; without a launcher, on every core of this machine

STUDY_OUT ?= study.h5

.PHONY: data data-study data-paper study
data:
	@jobs/fetch-data data disrpt gdtb framenet vectors

data-study:
	@jobs/fetch-data data gdtb framenet vectors

data-paper:
	@jobs/fetch-data data framenet all-vectors

study: data-study $(PROGRAM)
	$(LAUNCHER) $(PROGRAM) run jobs/framenet.yaml --out $(STUDY_OUT) $(STUDY_FLAGS)
