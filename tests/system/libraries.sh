#!/usr/bin/env bash
# Tests against XGBoost, LightGBM, imbalanced-learn and polars in two new environments: one with the lowest
# versions that pyproject.toml allows, and one with the newest. Run it with `make test-libraries`.
# Its arguments may name one of the two: `lowest-direct` or `highest`.
set -euo pipefail

tests=(
    tests/estimators/test_libraries.py
    tests/estimators/test_estimators.py
    tests/learners/test_base_learner_labels.py
    tests/learners/test_base_learner_kinds.py
    tests/estimators/test_sample_weight.py
    tests/readers/test_data_files.py
    tests/costs/test_cost_files.py
    tests/readers/test_cases.py
    tests/readers/test_round_trips.py
    tests/columns/test_new_rows.py
    tests/readers/test_text.py
    tests/readers/test_parquet.py
    tests/readers/test_statistical.py
    tests/readers/test_value_labels.py
    tests/readers/test_workbook.py
    tests/columns/test_dates.py
    tests/learners/derived
    tests/estimators/test_codes.py
    tests/analyst/checks/test_date_parts.py
    tests/trees/test_c45_rules.py
    tests/learners/test_cost_logistic.py
    tests/analyst/compare
    tests/analyst/evaluate/test_evaluate.py
    tests/analyst/explain/test_worked_examples.py
    tests/analyst/model/test_cost_model.py
    tests/analyst/model/test_drift.py
    tests/analyst/model/test_model_file.py
    tests/analyst/test_current_policy.py
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/tools"
"$scratch/tools/bin/python" -m pip install --quiet uv
uv=$scratch/tools/bin/uv

[ $# -gt 0 ] || set -- lowest-direct highest
failed=()
for resolution in "$@"; do
    environment=$scratch/$resolution
    python=$environment/bin/python
    "$uv" venv --quiet --python "$scratch/tools/bin/python" "$environment"
    "$uv" pip install --quiet --python "$python" --resolution "$resolution" \
        --requirements pyproject.toml --extra analyst --group libraries
    "$uv" pip install --quiet --python "$python" --no-deps --editable .
    echo "Versions for $resolution:"
    "$uv" pip freeze --quiet --python "$python" --exclude-editable | paste -sd ' ' -
    # A library that does not import would only skip its tests.
    "$python" -c "import imblearn, lightgbm, polars, xgboost"
    # The checkout's compiled tree stays as it is, for the version of numba that `make test` has.
    NUMBA_CACHE_DIR=$environment/numba "$python" -m pytest --quiet -rfEs -m "not slow" "${tests[@]}" ||
        failed+=("$resolution")
done

if [ ${#failed[@]} -gt 0 ]; then
    echo "Failed: ${failed[*]}"
    exit 1
fi
echo "Passed: $*"
