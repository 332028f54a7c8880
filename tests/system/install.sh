#!/usr/bin/env bash
# Installs a built wheel, and then the last commit by its git URL, each in a new environment outside the
# checkout, and runs both users' commands there. Run it with `make test-install`.
set -euo pipefail
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

.venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir "$scratch" .
# Without a host, older versions of pip refuse the git URL.
for origin in "file://$(echo "$scratch"/*.whl)" "git+file://localhost${root// /%20}"; do (
    cd "$(mktemp -d "$scratch/XXXX")"
    "${PYTHON:-python3}" -m venv env
    PATH="$PWD/env/bin:$PATH"
    pip install --quiet "costbench @ $origin"
    python -c "from costbench import *; assert BagCost().fit([[0], [1]] * 9, [0, 1] * 9).predict([[1]]) == 1"
    pip install --quiet "costbench[analyst] @ $origin"
    test ! -e env/bin/snakemake
    costbench compare "$root/examples/loans.csv" --target outcome --costs "$root/examples/costs.csv" --out verdict
    costbench predict verdict/model.skops "$root/examples/new-loans.csv" | grep decision
    pip install --quiet "costbench[workflow] @ $origin"
    costbench init "my study"
    (cd "my study" && costbench run --cores 2 --configfile config/quick.yaml && test -s results/quick/findings.md)
    (cd "my study" && snakemake --dry-run --configfile config/real.yaml > /dev/null)
    (cd "my study" && ! costbench leaderboard results/quick --out board 2> refusal && grep "lacks the leaderboard" refusal)
    echo "Passed: $origin"
); done
