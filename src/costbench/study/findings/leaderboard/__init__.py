"""Every method's rank, cost and training time. It is a page of its own."""
