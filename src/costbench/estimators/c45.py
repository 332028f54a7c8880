"""C4.5 as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Integral

from sklearn.utils.validation import check_is_fitted

from costbench.common.errors import InputError
from costbench.estimators.c45_base import C45Base
from costbench.trees.c45.fit import TreeSettings
from costbench.trees.c45.model import Tree, tree_as_text


class C45Classifier(C45Base):
    """Quinlan's C4.5 decision tree, which gives the same trees as Weka's J48.

    A DataFrame's categorical, text and boolean columns are nominal. Missing values need no imputing, and
    a level that training never saw is treated as missing.

    Unlike J48, it takes a column as a code if it has more than 100 levels, or more than 20 and many blanks.
    The tree tests the code's effect on the chance of a class, which is a number. A rare or new code gets the
    effect of those that start as it does, and a blank has an effect of its own.

    Parameters
    ----------
    confidence : float in (0, 0.5], default=0.25
        Lower values prune more.
    min_leaf : float, default=2
        The least weight that two branches of every test must have.
    prune : bool, default=True
        Without pruning, subtrees that save no training error are still collapsed.
    laplace : bool, default=False
        Leaves give (n_c + 1) / (n + k) in place of n_c / n.
    max_depth : int, optional
        1 gives a stump.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    columns_ : tuple of Column
        Each feature's name and, if it is nominal and no code, its levels.
    tree_ : Tree
        The fitted tree.
    n_features_in_ : int
        The number of features seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names. Defined only if `X` had column names that are all strings.

    Examples
    --------
    >>> tree = C45Classifier().fit([[1], [2], [3], [4]], ["low", "low", "high", "high"])
    >>> print(tree.to_text())
    x0 <= 2: low (2)
    x0 > 2: high (2)
    """

    tree_: Tree
    _model_name = "tree_"

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: float = 2,
        prune: bool = True,
        laplace: bool = False,
        max_depth: int | None = None,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.laplace = laplace
        self.max_depth = max_depth

    def get_n_leaves(self) -> int:
        """The number of leaves. Those that no training row reached count too, as in J48."""
        check_is_fitted(self, "tree_")
        return self.tree_.n_leaves

    def to_text(self) -> str:
        """The tree as text, one line per branch. A leaf shows its class, and its training weight / errors."""
        check_is_fitted(self, "tree_")
        return tree_as_text(self.tree_, self._effects.describe(self.columns_), self.classes_.tolist())

    def settings(self) -> TreeSettings:
        """The parameters, for the tree learner. Raises InputError for a wrong type or range."""
        shared = super().settings()
        if not (self.max_depth is None or (isinstance(self.max_depth, Integral) and self.max_depth >= 1)):
            raise InputError(f"max_depth must be None or a positive whole number, not {self.max_depth!r}.")
        if self.prune not in (True, False) or self.laplace not in (True, False):
            raise InputError("prune and laplace must be True or False.")
        return replace(shared, prune=self.prune, laplace=self.laplace, max_depth=self.max_depth)
