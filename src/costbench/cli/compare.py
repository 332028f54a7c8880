"""costbench compare: cross-validate methods on a user's data and costs, and save the best."""

import sys
from pathlib import Path

from costbench.analyst.compare.setup import Setup, set_up
from costbench.analyst.compare.trial import after_trial
from costbench.analyst.compare.trial_plan import TrialPlan
from costbench.analyst.options import Options
from costbench.analyst.report.out_folder import make_out_folder, output_names
from costbench.cli.terminal import say, warn

MAX_COST_LINES = 12


def run(data: Path, costs: Path, out: Path, options: Options) -> None:
    setup = set_up(data, costs, options, out)
    inputs = setup.inputs
    say(inputs.describe_data(), sys.stderr)
    say((f"  {line}" for line in inputs.describe_costs()[:MAX_COST_LINES]), sys.stderr)
    warn(setup.warnings)
    if setup.trial_plan:
        make_out_folder(out)  # One that cannot be written to should fail before any training.
        setup = _after_trial(setup, setup.trial_plan)
    say([f"Comparing {len(setup.methods)} methods by {setup.split_plan.description}."], sys.stderr)

    # Seconds of imports, which bad input should not have to wait for.
    from costbench.analyst import api
    from costbench.cli.fold_progress import showing_progress

    with showing_progress(setup) as step_done:
        result = api.run(setup, out, step_done)
    warn(result.warnings[len(setup.warnings) :])
    say(["", *str(result).split("\n")])
    say([f"Wrote {', '.join(output_names('compare', options))} to {out}"], sys.stderr)


def _after_trial(setup: Setup, plan: TrialPlan) -> Setup:
    """Run the trial before the folds' progress is shown, which has to know the methods that are left."""
    entrants, n_rows = ", ".join(plan.entrants), plan.split.train.sum()
    say(
        [f"The table is large, so some methods first have a trial on {n_rows:,} rows: {entrants}."],
        sys.stderr,
    )
    setup = after_trial(setup)
    stopped = [each.method for each in setup.trial.stopped] if setup.trial else ["none"]
    say([f"Stopped after the trial: {', '.join(stopped)}."], sys.stderr)
    return setup
