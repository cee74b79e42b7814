"""One small Runnable for each strategy, the router that picks among them, and Quoth itself."""
