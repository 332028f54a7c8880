"""Trees on binned columns, of which the forests and boosting are made."""
