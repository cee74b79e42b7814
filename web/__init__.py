"""Reports that open in a browser."""
