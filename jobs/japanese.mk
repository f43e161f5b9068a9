# make japanese [MIRROR=directory-or-URL] [LAUNCHER="mpirun -np 10"]
#                         fetches the chat corpus and the treebank, mines pairs, trains vectors and runs jobs/japanese.yaml
# make japanese-vectors   only data/chat.vec; JAPANESE_TEXT and JAPANESE_PAIRS name other text and its pair tables
# make japanese-clauses   runs jobs/japanese-clauses.yaml: how much a split inside a sentence leaks the label

JAPANESE_OUT ?= japanese.h5
JAPANESE_TEXT ?= data/chat
JAPANESE_PAIRS ?= data/chat.tsv
JAPANESE_VECTORS ?= data/chat.vec
FASTTEXT ?= fasttext
# With more threads, fasttext is not deterministic.
FASTTEXT_FLAGS ?= -dim 100 -minCount 2 -maxn 0 -thread 1

.PHONY: japanese japanese-clauses japanese-vectors
japanese: data/chat.tsv data/chat.vec $(PROGRAM) | data/wikipedia-trees
	$(LAUNCHER) $(PROGRAM) run jobs/japanese.yaml --out $(JAPANESE_OUT) $(STUDY_FLAGS)

japanese-clauses: data/chat-clauses.tsv $(PROGRAM)
	$(LAUNCHER) $(PROGRAM) run jobs/japanese-clauses.yaml --out $(JAPANESE_OUT:.h5=-clauses.h5) $(STUDY_FLAGS)

japanese-vectors: $(JAPANESE_VECTORS)

data/chat:
	@jobs/fetch-data data chat

data/wikipedia-trees:
	@jobs/fetch-data data treebank

data/chat.tsv data/chat-clauses.tsv: | data/chat $(PROGRAM)
	$(PROGRAM) mine data/chat --language ja $(if $(findstring clauses,$@),--clauses) > $@.tmp
	@mv $@.tmp $@

# A dialogue contains its pairs with their connectives. With `folds` every pair is tested, so all of them are excluded.
$(JAPANESE_VECTORS): $(JAPANESE_PAIRS) | $(JAPANESE_TEXT) $(PROGRAM)
	@command -v $(FASTTEXT) > /dev/null || { echo "$(FASTTEXT) is missing; install it (Debian: fasttext)" >&2; exit 2; }
	$(PROGRAM) parse $(JAPANESE_TEXT) --format words $(addprefix --without-all ,$(JAPANESE_PAIRS)) > $@.words
	$(FASTTEXT) skipgram -input $@.words -output $@.tmp $(FASTTEXT_FLAGS)
	@mv $@.tmp.vec $@ && rm $@.tmp.bin $@.words
