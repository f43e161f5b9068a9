"""Compares racing with the full grid, and with Optuna's TPE at the same number of training runs.

Regret is the best mean dev F1 over all seeds in the full grid, minus that of the selected configuration. A job's result
depends only on its settings, so TPE reads its scores from the full grid instead of training.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean, median_high
from typing import Any

import optuna
from english_sweeps import create_argument_parser, read_jobs, write_sweep
from measure import measure_command

GRID: dict[str, list[float]] = {
    "rate": [0.0003, 0.001, 0.003, 0.01],
    "hidden": [25, 100],
    "batch": [32, 128],
    "dropout": [0, 0.5],
    "weight_decay": [0, 1],
}
SEED_COUNT = 10
SAMPLER_SEED_COUNT = 20
# The target: in MIN_SUCCESSFUL_RELATIONS relations, racing is within both of the other two limits.
MAX_REGRET_POINTS = 0.5
MAX_RUN_FRACTION = 0.25  # of the full grid
MIN_SUCCESSFUL_RELATIONS = 3

Configuration = tuple[float, ...]  # one value for each axis of GRID
SeedScores = dict[Configuration, list[float]]


def read_scores_by_relation(results_path: Path) -> dict[str, SeedScores]:
    """Returns the dev F1 of each job, in points."""
    scores: dict[str, SeedScores] = defaultdict(lambda: defaultdict(list))
    for job in read_jobs(results_path):
        scores[job["relation"]][tuple(job[axis] for axis in GRID)].append(100 * job["dev_f1"])
    return scores


def select_with_tpe(grid_scores: SeedScores, run_count: int, seeds_per_trial: int, sampler_seed: int) -> Configuration:
    """Returns TPE's best configuration after `run_count` runs. A repeated configuration uses its next seeds."""
    used_seed_counts: Counter[Configuration] = Counter()

    def evaluate_trial(trial: Any) -> float:
        configuration = tuple(values[trial.suggest_int(axis, 0, len(values) - 1)] for axis, values in GRID.items())
        used_seed_counts[configuration] += seeds_per_trial
        last_index = used_seed_counts[configuration] - 1
        return mean(grid_scores[configuration][(last_index - i) % SEED_COUNT] for i in range(seeds_per_trial))

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=sampler_seed))
    study.optimize(evaluate_trial, n_trials=run_count // seeds_per_trial)
    return tuple(values[study.best_params[axis]] for axis, values in GRID.items())


def compare_searches(relation: str, grid_scores: SeedScores, racing_scores: SeedScores) -> bool:
    """Prints the row of `relation`, and returns whether racing meets its target."""
    mean_scores = {configuration: mean(scores) for configuration, scores in grid_scores.items()}
    best_score, run_count = max(mean_scores.values()), sum(map(len, racing_scores.values()))
    racing_regret = best_score - max(mean(scores) for scores in racing_scores.values() if len(scores) == SEED_COUNT)
    median_score = median_high(mean_scores.values())
    print(f"{relation:<12} {best_score:5.1f}  {median_score:6.1f}  {run_count:4}  {racing_regret:15.2f}", end="")
    for seeds_per_trial in (1, 3, SEED_COUNT):
        regrets = [
            best_score - mean_scores[select_with_tpe(grid_scores, run_count, seeds_per_trial, sampler_seed)]
            for sampler_seed in range(SAMPLER_SEED_COUNT)
        ]
        print(f"  {mean(regrets):.2f} ({mean(regret <= MAX_REGRET_POINTS for regret in regrets):.0%})", end="")
    print(flush=True)
    return racing_regret <= MAX_REGRET_POINTS and run_count <= MAX_RUN_FRACTION * SEED_COUNT * len(grid_scores)


def main() -> int:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--model", default="word")
    parser.add_argument("--word-dim", type=int, default=50)
    parser.add_argument("--directory", type=Path, help="keep the results in this directory, and resume them")
    options = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = options.directory or Path(temporary_directory)
        axes = {"model": options.model, "word_dim": options.word_dim, "seed": f"1..{SEED_COUNT}", **GRID}
        for name, is_racing in (("grid", False), ("raced", True)):
            sweep_path = directory / f"{name}.yaml"
            write_sweep(sweep_path, options, axes, search={"racing": is_racing}, keep_weights="none")
            measure_command([options.program, "run", sweep_path, "--out", directory / f"{name}.h5"], core_count=2)
        grid_scores = read_scores_by_relation(directory / "grid.h5")
        racing_scores = read_scores_by_relation(directory / "raced.h5")

    print("relation      best  median  runs  racing's regret  TPE's (fraction within 0.5) at 1, 3, 10 seeds per trial")
    success_count = sum(
        compare_searches(relation, scores, racing_scores[relation]) for relation, scores in grid_scores.items()
    )
    return int(success_count < MIN_SUCCESSFUL_RELATIONS)


if __name__ == "__main__":
    sys.exit(main())
