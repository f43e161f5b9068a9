"""The English models on GDTB, if that corpus is available."""

from statistics import mean

from support.harness import SHARED, build_mpirun_command, requires_shared_data, run_discosweep
from support.sweeps import assert_same_results, read_table, write_sweep

ENGLISH = SHARED / "data" / "english"
PYTORCH_F1 = 0.612  # `word` on Temporal, mean of 10 seeds


@requires_shared_data
def test_word_model_matches_baseline_f1_and_is_bit_identical_under_mpi(tmp_path):
    data = {"pairs": ENGLISH / "gdtb.tsv", "vectors": ENGLISH / "google-news-44k.bin"}
    sweep = write_sweep(tmp_path / "s.yaml", data, model="word", seed="1..4", hidden=None, max_epochs=None, rate=None)
    run_discosweep("run", sweep, "--out", tmp_path / "one.h5", "--workers", 1)
    run_discosweep("run", sweep, "--out", tmp_path / "three.h5", launcher=build_mpirun_command(3))
    assert_same_results(tmp_path / "one.h5", tmp_path / "three.h5")
    assert abs(mean(job["test_f1"] for job in read_table(tmp_path / "one.h5")) - PYTORCH_F1) < 0.03
