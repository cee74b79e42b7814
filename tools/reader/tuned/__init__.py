"""The reader after `quoth learn`: a tuned T5 writes spans or tags keyphrases, and a fitted filter chooses."""
