"""Labels of methods that are hard to set in a figure or a table."""

from support import altered_results

ODD_LABELS = {"bagcost": "$x^$ <b>", "metacost": "a_b% & #1", "bagging": "[=1+1]\\"}
LONG = "Nearby, n_neighbors=15, weights=distance, metric=manhattan 1"
MATHS = r"$k$-NN, $\alpha = 0.5$"


def relabelled(folder, labels):
    def change(table):
        label = table["method"].map(labels).fillna(table["label"])
        return table.assign(label=label, math=label == MATHS)

    return altered_results(folder, methods=change)
