"""`quoth serve`: the routes, and what guards them."""
