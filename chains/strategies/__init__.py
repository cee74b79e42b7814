"""One file for each way to answer. `table.py` lists them."""
