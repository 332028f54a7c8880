"""Cost against the size of the ensemble, and against the operating conditions."""

from matplotlib.figure import Figure

from costbench.figures.panels import grid, legend_above, notice, plain_ticks, wrapped
from costbench.figures.style import ROW, method_style, page_width
from costbench.study.experiments.scenarios import BAG_COUNT_MODEL
from costbench.study.results.contrasts import geometric_mean
from costbench.study.results.folder import Results, select
from costbench.study.results.labels import model_label


def cost_against_bags(results: Results) -> Figure:
    """A line chart of each bagged method's relative cost against the number of bags."""
    table = results.table("bag_counts")
    if table.empty:
        return notice("This figure needs metacost or bagcost among the methods.")
    figure, axes = grid(1, 1, height=2.9, width=4.2)
    ax = axes[0, 0]
    for method, rows in table.groupby("method"):
        style = method_style(method, label=results.labels[method], markersize=5)
        means = rows.groupby("bags")["relative_cost"].agg(lambda costs: geometric_mean(costs).estimate)
        ax.plot(means.index, means, **style)
    if page_width():
        legend_above(figure)
    else:
        ax.legend()
    ax.set(xscale="log", xlabel="Models in the bag", title=f"Cost model: {model_label(BAG_COUNT_MODEL)}")
    ax.set_ylabel("Relative cost,\ngeometric mean over data sets")
    plain_ticks(ax.xaxis, sorted(table["bags"].unique()))
    return figure


def cost_curves(results: Results) -> Figure:
    """Each method's cost curve, with a panel per two-class data set."""
    table = results.table("cost_curves")
    if table.empty:
        return notice("Cost curves need a data set with two classes, and this study has none.")
    datasets = list(table["dataset"].unique())
    extra = 0.7 + ROW * len(results.main_methods) / 3
    panel_height = 1.6 if len(datasets) > 2 else 2.6
    figure, axes = wrapped(len(datasets), 4, panel_height, extra, sharex=True, sharey=True)
    top = 1.05 * max(0.5, table["normalised_cost"].max())
    for ax, dataset in zip(axes, datasets, strict=True):
        for i, method in enumerate(results.main_methods):
            rows = select(table, dataset=dataset, method=method)
            # Markers are staggered, so that curves which coincide can be told apart.
            style = method_style(method, lw=0.8, markersize=2.5, markevery=(i % 4, 4))
            ax.plot(rows["probability_cost"], rows["normalised_cost"], label=results.labels[method], **style)
        ax.set(title=dataset, xlim=(0, 1), ylim=(0, top))
        ax.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    figure.supxlabel("Probability cost: the rarer class's share of all that errors could cost")
    figure.supylabel("Normalised expected cost")
    legend_above(figure, 4 if len(datasets) > 1 else 3)
    return figure
